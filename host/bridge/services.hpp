#pragma once

#include "bridge/blockers.hpp"
#include "cache/namespace_scope.hpp"
#include "os/cancel_scope.hpp"

#include <functional>
#include <memory>
#include <optional>
#include <string>

namespace davit::webhook {
class Router;
}
namespace davit::api {
class RestMapper;
}
namespace davit::client {
class ClusterClient;
}
namespace davit::cache {
class InformerFactory;
}
namespace davit::crash {
class CrashHistory;
}
namespace davit::crds {
class CrdInstaller;
}
namespace davit::config {
struct LeaseName;
}
namespace davit::leaderelection {
class PluginLease;
}
namespace davit::listeners {
class PortSet;
}
namespace davit::controller {
class ReconcileHistory;
}
namespace davit::tracing {
class SpanExporter;
}
namespace davit::telemetry {
class Metrics;
}

namespace davit::bridge {

class PlanObserver;

/// The parts of the host that running plugins share. They must outlive the plugins.
struct Services {
  [[nodiscard]] bool is_plan() const noexcept { return plan != nullptr; }

  /// Returns a new client for the plugin of that name. This is where the manager adds its wrappers.
  std::function<std::shared_ptr<client::ClusterClient>(const std::string& plugin)> make_client;
  api::RestMapper& discovery;
  cache::InformerFactory& caches;
  /// This is null in a plan.
  crds::CrdInstaller* crds = nullptr;
  crash::CrashHistory& crashes;
  controller::ReconcileHistory& history;
  webhook::Router& webhooks;
  /// This is null in a plan.
  listeners::PortSet* ports = nullptr;
  telemetry::Metrics& metrics;
  /// This is null when tracing is off.
  tracing::SpanExporter* spans = nullptr;
  cache::NamespaceScope namespaces;
  /// Waits until this replica is the leader, and no other host of the release reconciles the plugin. Returns
  /// a time by which every earlier leader had stopped writing, or nothing if the scope ends first.
  std::function<std::optional<os::Instant>(const std::string& plugin, const os::CancelScope&)>
      wait_until_leading;
  /// Returns what keeps `wait_until_leading` from returning on the leader. A plan never calls this.
  std::function<std::optional<Blocker>(const std::string& plugin)> leadership_blocker;
  /// Returns the current term on a plugin's own Lease, or a new one if that is lost. A plan never calls this.
  std::function<std::shared_ptr<leaderelection::PluginLease>(const config::LeaseName&)> plugin_lease;
  std::function<void()> request_shutdown;
  /// This is set only in a plan. A plugin's keys are then enqueued, but its controllers do not run them and
  /// its webhooks are not served, since the plan calls both itself.
  PlanObserver* plan = nullptr;
};

}  // namespace davit::bridge
