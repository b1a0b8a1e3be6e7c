#include "nodeagent/image/probes.hpp"

#include "nodeagent/config/hosts.hpp"
#include "nodeagent/image/repository.hpp"

#include <davit/download.hpp>

namespace nodeagent {
namespace {

using namespace std::chrono_literals;

/// Sends a GET to each mirror. Returns the first error, or an empty string if every mirror responds, with any
/// HTTP status.
std::string probe_mirrors(davit::Context& ctx, const RootFs& root, std::string_view upstream,
                          const Registry& registry) {
  for (const Mirror& mirror : registry.mirrors) {
    try {
      const davit::Download response(
          ctx, {.url = mirror.url,
                .authorities = read_ca_certs(root, hosts_path(upstream), mirror.ca_files),
                .timeout = 1s});
    } catch (const Error& error) {
      return concat(mirror.url, ": ", error.what());
    }
  }
  return {};
}

}  // namespace

void Probes::keep_only(const std::map<std::string, Registry>& registries) {
  std::erase_if(probes_, [&](const auto& entry) {
    Probe& probe = *entry.second;
    const auto wanted = registries.find(probe.upstream);
    probe.cancelled = wanted == registries.end() || wanted->second.fingerprint != probe.registry.fingerprint;
    return probe.cancelled.load();
  });
}

void Probes::start(davit::Context& ctx, const RootFs& root, const std::string& upstream,
                   const Registry& registry) {
  if (probes_.contains(upstream)) return;
  const auto probe = std::make_shared<Probe>();
  probe->upstream = upstream;
  probe->registry = registry;
  ctx.spawn("probe", [this, &root, probe](davit::Context& task_ctx) { run(task_ctx, root, *probe); });
  probes_[upstream] = probe;
}

std::set<std::string> Probes::reachable() const {
  std::set<std::string> upstreams;
  for (const auto& [upstream, probe] : probes_) {
    if (probe->reachable) upstreams.insert(upstream);
  }
  return upstreams;
}

void Probes::run(davit::Context& ctx, const RootFs& root, Probe& probe) const {
  for (std::string logged; !probe.cancelled && !ctx.cancelled(); ctx.sleep(2s)) {
    const std::string failure = probe_mirrors(ctx, root, probe.upstream, probe.registry);
    if (failure.empty()) {
      probe.reachable = true;
      return enqueue_(ctx);
    }
    if (std::exchange(logged, failure) != failure)
      ctx.info("waiting for a mirror", {{"upstream", probe.upstream}, {"error", failure}});
  }
}

}  // namespace nodeagent
