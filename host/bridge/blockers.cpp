#include "bridge/blockers.hpp"

#include "bridge/instance.hpp"
#include "bridge/services.hpp"
#include "crds/crd_installer.hpp"
#include "leaderelection/plugin_lease.hpp"
#include "telemetry/metrics.hpp"

#include <davit/text.hpp>

#include <prometheus/gauge.h>

#include <algorithm>
#include <array>
#include <memory>
#include <optional>

namespace davit::bridge {
namespace {

using Reason = Blocker::Reason;

constexpr auto reason_labels =
    std::to_array<std::pair<Reason, const char*>>({{Reason::Crd, "crd"},
                                                   {Reason::Permission, "permission"},
                                                   {Reason::Cache, "cache"},
                                                   {Reason::Lease, "lease"}});

Blocker blocker_for(const Error& problem, const std::string& kind) {
  if (problem.code() == Code::NoSuchKind) return {Reason::Crd, concat("the CRD of ", kind)};
  if (problem.code() == Code::Refused) return {Reason::Permission, concat("RBAC permission to watch ", kind)};
  return {Reason::Cache, concat("the first list of ", kind)};
}

std::optional<Blocker> blocker_for(leaderelection::PluginLease& lease) {
  const std::string awaited = concat("the Lease ", lease.title());
  if (!lease.elector().observation().problem.empty())
    return Blocker{Reason::Lease, concat(awaited, ", which is missing or cannot be used")};
  if (const std::string holder = lease.other_program(); !holder.empty())
    return Blocker{Reason::StandingBy, concat(awaited, ", which ", holder, " holds")};
  return std::nullopt;
}

std::optional<Blocker> lease_blocker_of(const Instance& instance, const davit_controller& controller) {
  if (instance.lease()) return blocker_for(*instance.lease());
  return controller.needs_leadership ? instance.services().leadership_blocker(instance.name()) : std::nullopt;
}

}  // namespace

std::vector<Blocker> blockers_of(const Instance& instance, const davit_controller& controller) {
  if (const std::string& host = instance.config().moving_to; !host.empty())
    return {{Reason::StandingBy, concat("the end of the plugin's move to the host ", host)}};
  std::vector<Blocker> blockers;
  if (auto blocker = lease_blocker_of(instance, controller)) blockers.push_back(std::move(*blocker));
  if (const auto problem = instance.services().namespaces.problem())
    blockers.push_back(blocker_for(*problem, "Namespace"));
  for (const Trigger& trigger : controller.triggers) {
    if (!trigger.cache) continue;
    for (const auto& informer : trigger.cache->view->informers()) {
      if (const auto problem = informer->health().problem())
        blockers.push_back(blocker_for(*problem, trigger.cache->spec.kind));
    }
  }
  for (const auto& crd : instance.declarations().crds) {
    const auto state = instance.services().crds->state_of(crd.name, instance.fingerprint());
    if (controller.uses_crd(crd.name) ? !state.usable : !state.tried)
      blockers.push_back({Reason::Crd, concat("the update of the CRD ", crd.name)});
  }
  if (controller.needs_leadership && instance.handles().on_leading.is_failing())
    blockers.push_back({Reason::Lease, "the plugin's on_leading action, which has failed"});
  return blockers;
}

os::Cleanup expose_blockers(Instance& instance) {
  const auto registry = std::make_shared<prometheus::Registry>();
  auto& blocked =
      prometheus::BuildGauge()
          .Name("davit_controller_blocked")
          .Help("Whether the controller waits for a CRD, an RBAC permission, a first list or a Lease.")
          .Register(*registry);
  return instance.services().metrics.expose(*registry, [&instance, registry, &blocked] {
    for (const davit_controller& controller : instance.handles().controllers) {
      const std::vector<Blocker> blockers = blockers_of(instance, controller);
      for (const auto& [reason, label] : reason_labels) {
        blocked.Add({{"controller", controller.options.name}, {"reason", label}})
            .Set(std::ranges::count(blockers, reason, &Blocker::reason) > 0 ? 1 : 0);
      }
    }
  });
}

}  // namespace davit::bridge
