#include "pvcscaling/usage/usage.hpp"

#include <davit/error.hpp>
#include <davit/names.hpp>

#include <set>
#include <vector>

namespace pvcscaling {
namespace {

using davit::concat;
using davit::Key;

constexpr std::chrono::seconds read_timeout(10);
constexpr std::size_t max_sidecar_bytes = std::size_t{1} << 20U;
constexpr std::size_t max_kubelet_bytes = std::size_t{8} << 20U;

/// Where to ask, and about which claims. It is believed about no others.
struct Source {
  std::string name;
  /// Empty for a kubelet.
  std::string pod_ip;
  std::set<Key> claims;
};

using Sources = std::map<std::string, Source>;
/// Throws `davit::Error` for a reply that cannot be used.
using Parse = std::function<Findings(const davit::HttpResponse&, const Source&)>;

void ask(davit::Context& ctx, const Sources& sources, std::size_t max_reply_bytes, const Parse& parse,
         const std::function<void()>& count_error, Findings& findings) {
  std::vector<davit::HttpRequest> requests;
  std::vector<const Source*> asked;
  for (const auto& [target, source] : sources) {
    requests.push_back({target, read_timeout, max_reply_bytes});
    asked.push_back(&source);
  }
  ctx.get_all(requests, [&](const davit::HttpResponse& response) {
    const Source& source = *asked[response.index];
    Findings reported;
    std::string failure = "it does not report on the claim";
    try {
      if (response.body.size() > max_reply_bytes)
        throw davit::Error(davit::Code::Invalid,
                           concat("the reply is over ", max_reply_bytes >> 20U, " MiB"));
      reported = parse(response, source);
    } catch (const davit::Error& error) {
      failure = davit::truncate(error.what(), 400);
      count_error();
    }
    for (const Key& claim : source.claims) {
      const auto found = reported.find(claim);
      findings[claim].merge(found != reported.end() ? found->second
                                                    : Finding{.failure = concat(source.name, ": ", failure)});
    }
  });
}

void check_answered(const davit::HttpResponse& response) {
  if (!response.error.empty()) throw davit::Error(davit::Code::Failed, std::string(response.error));
}

}  // namespace

std::string sidecar_url(const Holder& holder) {
  const std::string& ip = holder.ip;
  if (!holder.has_sidecar || ip.empty() ||
      ip.find_first_not_of("0123456789abcdefABCDEF.:") != std::string::npos)
    return {};
  return concat("http://", ip.find(':') == std::string::npos ? ip : concat("[", ip, "]"), ":", sidecar_port,
                "/disk");
}

Findings ask_sidecars(davit::Context& ctx, const Enrolment& enrolment, davit::Metric errors) {
  Findings findings;
  // Pods on the host's network can share an address, and a sidecar names claims without their namespace.
  Sources sources;
  for (const auto& [claim, enrolled] : enrolment) {
    Finding& finding = findings[claim];
    for (const auto& holder : enrolled.holders) {
      const std::string pod = concat("Pod ", holder->pod.name());
      if (const std::string url = sidecar_url(*holder); url.empty()) {
        finding.merge(
            {.failure = concat(pod, holder->has_sidecar ? " has no IP address yet" : " has no sidecar")});
      } else if (enrolled.rival.empty()) {
        Source& source =
            sources.try_emplace(url, Source{concat("the sidecar of ", pod), holder->ip}).first->second;
        if (source.claims.empty() || source.claims.begin()->ns == claim.ns) source.claims.insert(claim);
      }
    }
  }

  const davit::Time began = davit::now();
  const auto parse = [&](const davit::HttpResponse& response, const Source& source) {
    check_answered(response);
    // The status says nothing: a sidecar answers 500 if any one of its volumes fails.
    Findings reported;
    for (auto& [name, finding] : read_sidecar_reply(response.body, began)) {
      if (finding.reading) finding.reading->pod_ip = source.pod_ip;
      reported[{source.claims.begin()->ns, name}] = std::move(finding);
    }
    return reported;
  };
  ask(ctx, sources, max_sidecar_bytes, parse, [&] { ctx.record(errors, {"Sidecar"}); }, findings);
  return findings;
}

Findings ask_kubelets(davit::Context& ctx, const Enrolment& enrolment, davit::Metric errors) {
  Findings findings;
  Sources sources;
  for (const auto& [claim, enrolled] : enrolment) {
    bool on_a_node = false;
    for (const auto& holder : enrolled.holders) {
      if (!davit::is_dns_subdomain(holder->node) || !enrolled.rival.empty()) continue;
      on_a_node = true;
      const std::string path = concat("/api/v1/nodes/", holder->node, "/proxy/stats/summary");
      sources.try_emplace(path, Source{concat("the kubelet of ", holder->node)})
          .first->second.claims.insert(claim);
    }
    findings[claim].failure = on_a_node ? "" : "no Pod on a node uses the claim";
  }

  const auto parse = [](const davit::HttpResponse& response, const Source&) {
    if (response.status == 403) {
      throw davit::Error(
          davit::Code::Failed,
          concat("the host lacks the right to get nodes/proxy; bind its ClusterRole NAME-", kubelet_role));
    }
    check_answered(response);
    return read_kubelet_summary(response.body, davit::now());
  };
  ask(ctx, sources, max_kubelet_bytes, parse, [&] { ctx.record(errors, {"Kubelet"}); }, findings);
  return findings;
}

}  // namespace pvcscaling
