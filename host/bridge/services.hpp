#pragma once

#include "os/cancel_scope.hpp"

#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace davit::webhook {
class Router;
}
namespace davit::api {
class Client;
class Discovery;
}  // namespace davit::api
namespace davit::client {
class ObjectClient;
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
namespace davit::events {
class EventRecorder;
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

/// The parts of the host that running plugins share. They must outlive the plugins.
struct Services {
  api::Client& client;
  api::Discovery& discovery;
  cache::InformerFactory& caches;
  client::ObjectClient& objects;
  crds::CrdInstaller& crds;
  events::EventRecorder& events;
  crash::CrashHistory& crashes;
  controller::ReconcileHistory& history;
  webhook::Router& webhooks;
  telemetry::Metrics& metrics;
  /// This is null when tracing is off.
  tracing::SpanExporter* spans = nullptr;
  /// The namespaces of a namespace-scoped host. If there are none, it watches every namespace.
  std::vector<std::string> namespaces;
  /// Waits until this replica is the leader. Returns a time by which every earlier leader had stopped
  /// writing, or nothing if the scope ends first.
  std::function<std::optional<os::Instant>(const os::CancelScope&)> wait_until_leading;
  std::function<void()> request_shutdown;
};

}  // namespace davit::bridge
