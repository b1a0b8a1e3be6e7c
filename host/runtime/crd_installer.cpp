#include "runtime/crd_installer.hpp"

#include "api/client.hpp"
#include "api/discovery.hpp"
#include "cache/object_client.hpp"
#include "os/backoff.hpp"
#include "os/threads.hpp"
#include "runtime/identity.hpp"
#include "telemetry/log.hpp"

#include <davit/error.hpp>
#include <davit/metadata.hpp>
#include <davit/patch.hpp>
#include <davit/text.hpp>

#include <boost/crc.hpp>

#include <algorithm>
#include <utility>

namespace davit::runtime {
namespace {

using Verb = cache::Operation::Verb;

// The server adds defaults to a CRD, so comparing it with ours would always find a difference.
constexpr std::string_view checksum_annotation = "davit/checksum";

api::Request crd_request(const cache::Operation& operation) {
  return cache::to_request(
      {"apiextensions.k8s.io", "v1", "CustomResourceDefinition", "customresourcedefinitions", false},
      operation);
}

std::string checksum(std::string_view text) {
  boost::crc_32_type crc;
  crc.process_bytes(text.data(), text.size());
  return concat(text.size(), "-", crc.checksum());
}

// Why `crd` must not replace `existing`, or nothing.
std::string stranding(const Json& crd, const Json& existing) {
  const auto versions = crd["spec"]["versions"].items();
  const std::string_view name = crd["metadata"]["name"].as_string();
  for (const Json& stored : existing["status"]["storedVersions"].items()) {
    if (std::ranges::any_of(versions, [&](const Json& version) { return version["name"] == stored; }))
      continue;
    const auto storage =
        std::ranges::find_if(versions, [](const Json& version) { return version["storage"].as_bool(); });
    const std::string_view current = storage == versions.end() ? "" : (*storage)["name"].as_string();
    return concat(name, " may still have objects stored as ", stored.as_string(),
                  ", which its plugin is not set to serve. Turn that version on again, and migrate them "
                  "first: `kubectl get ",
                  name, " --all-namespaces -o json | kubectl replace -f -`, then `kubectl patch crd ", name,
                  R"( --subresource status --type merge -p '{"status":{"storedVersions":[")", current,
                  R"("]}}'`)");
  }
  return {};
}

// Without the CA that was injected, every conversion would fail until it is injected again.
void keep_authorities(Json& crd, const Json& existing) {
  const Json& bundle = existing["spec"]["conversion"]["webhook"]["clientConfig"]["caBundle"];
  if (bundle.is_null() || crd["spec"]["conversion"]["webhook"].is_null()) return;
  crd.edit("spec").edit("conversion").edit("webhook").edit("clientConfig").set("caBundle", bundle);
}

// Discovery learns of a CRD a moment after it is established.
bool is_discoverable(api::Client& client, const Json& spec, const os::Scope& scope) {
  try {
    for (const Json& version : spec["versions"].items()) {
      if (!version["served"].as_bool()) continue;
      api::Discovery(client).resolve(concat(spec["group"].as_string(), "/", version["name"].as_string()),
                                     spec["names"]["kind"].as_string(), scope);
    }
    return true;
  } catch (const Error& error) {
    if (error.code() != Code::NoSuchKind) throw;
    return false;
  }
}

// Null if there is none.
Json read(api::Client& client, const std::string& name, const os::Scope& scope) {
  try {
    // Another installer's schema can be megabytes as a tree, and is of no use here.
    const cache::Shape brief{.keep = {{{"status"}, {"spec", "conversion"}}}};
    return Json::parse(cache::Object::read(client.send(crd_request({.name = name}), scope), brief)->text());
  } catch (const Error& error) {
    if (!error.is_not_found()) throw;
    return {};
  }
}

}  // namespace

CrdInstaller::CrdInstaller(api::Client& client, std::vector<std::string> crds, Options options)
    : client_(client),
      options_(std::move(options)),
      remaining_(std::move(crds)),
      thread_([this](const std::stop_token& stop) { run(os::Scope(stop)); }) {}

void CrdInstaller::run(const os::Scope& scope) {
  os::name_thread("install CRDs");
  os::Backoff backoff({});
  do {
    std::erase_if(remaining_, [&](const std::string& crd) {
      try {
        install(crd, scope);
        return true;
      } catch (const Error& error) {
        if (!options_.writes && error.http_code() == 403) return true;
        const bool another_replica_won = error.is_conflict() || error.is_already_exists();
        if (!scope.ended() && !another_replica_won) {
          log::warning(
              options_.writes ? "cannot install a CRD; still trying" : "cannot check a CRD; still trying",
              {{"error", error.what()}});
        }
        return false;
      }
    });
  } while (!remaining_.empty() && scope.sleep(backoff.after_failure(os::Clock::now())));
}

void CrdInstaller::install(const std::string& text, const os::Scope& scope) {
  Json crd = Json::parse(text);
  const std::string name(crd["metadata"]["name"].as_string());
  const std::string sum = checksum(text);
  Json existing = read(client_, name, scope);
  const bool missing = existing.is_null();

  if (const std::string why = stranding(crd, existing); !why.empty()) return options_.on_stranded(why);
  if (!options_.writes) return;

  if (!missing && !belongs_to_host(existing, options_.host)) {
    log::info("using a CRD that another installer owns", {{"crd", name}});
  } else if (existing["metadata"]["annotations"][checksum_annotation] != sum) {
    const Json marks{{"labels", host_labels(options_.host)}, {"annotations", {{checksum_annotation, sum}}}};
    crd.set("metadata", apply_merge_patch(apply_merge_patch(existing["metadata"], crd["metadata"]), marks));
    keep_authorities(crd, existing);
    client_.send(
        crd_request({.verb = missing ? Verb::Create : Verb::Update, .name = name, .body = crd.dump()}),
        scope);
    log::info(missing ? "created a CRD" : "updated a CRD", {{"crd", name}});
    existing = {};
  }
  if (!is_condition_true(existing["status"], "Established")) wait_until_served(crd, scope);
  options_.on_established();
}

void CrdInstaller::check(api::Client& client, const std::vector<std::string>& crds, const os::Scope& scope) {
  for (const std::string& text : crds) {
    const Json crd = Json::parse(text);
    try {
      const std::string why =
          stranding(crd, read(client, std::string(crd["metadata"]["name"].as_string()), scope));
      if (!why.empty()) throw Error(Code::Invalid, why);
    } catch (const Error& error) {
      if (error.http_code() != 403) throw;
    }
  }
}

void CrdInstaller::wait_until_served(const Json& crd, const os::Scope& scope) {
  const std::string name(crd["metadata"]["name"].as_string());
  // With several API servers, establishing is put off by five seconds.
  const os::Scope patience = scope.within(std::chrono::seconds(30));
  os::Backoff backoff({.first = std::chrono::milliseconds(10), .longest = std::chrono::milliseconds(500)});
  while (patience.sleep(backoff.after_failure(os::Clock::now()))) {
    const Json current = read(client_, name, scope);
    if (is_condition_true(current["status"], "Established") && is_discoverable(client_, crd["spec"], scope))
      return;
    if (const Json& names = find_condition(current["status"], "NamesAccepted"); names["status"] == "False") {
      throw Error(Code::Failed, concat(name, ": ", names["message"].as_string()));
    }
  }
  throw Error(Code::TimedOut, concat(name, " is not established yet"));
}

}  // namespace davit::runtime
