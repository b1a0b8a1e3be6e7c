#include "nodeagent/upkeep/health.hpp"

#include "nodeagent/apply/jobs.hpp"
#include "nodeagent/base/lookup.hpp"
#include "nodeagent/node/cri.hpp"
#include "nodeagent/node/kubelet.hpp"
#include "nodeagent/node/state_directory.hpp"

namespace nodeagent {
namespace {

struct ServiceCheck {
  std::shared_ptr<Agent> agent;
  /// This is also the reason of the service's Events.
  std::string_view name;
  std::string_view unit;
  std::string (*check)(NodeContext&);
  Outage outage;

  davit::Result operator()(NodeContext& node) {
    const Outage::Instant began = std::chrono::steady_clock::now();
    const std::string cause = check(node);
    // The first check begins before the cache has synced, and its Events need the Node.
    if (!node.object) node.object = agent->nodes().find_in_cache(node.ctx);
    if (cause.empty()) {
      if (outage.end()) node.record_event(name, concat(name, " is healthy again"));
    } else if (is_stopped_by_config(node, unit)) {
      outage.end();
    } else {
      const Outage::Response response =
          outage.fail(began, std::chrono::steady_clock::now(), node.settings.health_grace);
      if (response.is_first_failure) node.record_warning(name, concat(name, " is not healthy: ", cause));
      if (response.restarts) {
        restart_unhealthy(node, unit, name,
                          concat("it has not been healthy for ",
                                 davit::format_duration(node.settings.health_grace), ": ", cause));
      }
    }
    return davit::requeue_after(node.settings.health_period);
  }
};

}  // namespace

Outage::Response Outage::fail(Instant began, Instant ended, std::chrono::nanoseconds grace) {
  const Instant since = since_.value_or(began);
  const Response response{.is_first_failure = !since_, .restarts = ended - since >= grace};
  since_ = response.restarts ? ended : since;
  return response;
}

bool Outage::end() {
  return std::exchange(since_, std::nullopt).has_value();
}

bool is_stopped_by_config(const NodeContext& node, std::string_view unit) {
  const std::optional<Config> config = read_last_applied(node);
  const Unit* declared = config ? find_in(config->units, std::string(unit)) : nullptr;
  return declared && !declared->runs;
}

void restart_unhealthy(NodeContext& node, std::string_view unit, std::string_view reason,
                       std::string_view cause) {
  node.record_warning(reason, concat("Restarting ", unit, ", because ", cause));
  run_jobs(node, {{std::string(unit), UnitJob::Restart}}, {});
}

void declare_service_checks(davit::Setup& setup, const std::shared_ptr<Agent>& agent) {
  const auto period = std::chrono::ceil<std::chrono::milliseconds>(agent->settings().health_period);
  for (const ServiceCheck& service : {ServiceCheck{agent, "containerd", containerd_unit, check_containerd},
                                      ServiceCheck{agent, "kubelet", kubelet_unit, check_kubelet}})
    declare_job(setup, agent, Job::Health, {.part = service.name, .longest_retry = period}, service);
}

}  // namespace nodeagent
