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
class Registry;
}
namespace davit::crash {
class CrashLedger;
}
namespace davit::crds {
class CrdInstaller;
}
namespace davit::events {
class EventRecorder;
}
namespace davit::controller {
class History;
}
namespace davit::tracing {
class SpanExporter;
}
namespace davit::telemetry {
class Metrics;
}

namespace davit::bridge {

/// The parts of the host that running plugins share. It must outlive them.
struct Services {
  api::Client& client;
  api::Discovery& discovery;
  cache::Registry& caches;
  client::ObjectClient& objects;
  crds::CrdInstaller& crds;
  events::EventRecorder& events;
  crash::CrashLedger& crashes;
  controller::History& history;
  webhook::Router& webhooks;
  telemetry::Metrics& metrics;
  /// Null when tracing is off.
  tracing::SpanExporter* spans = nullptr;
  /// None: every namespace.
  std::vector<std::string> namespaces;
  /// Returns a time by which every earlier leader had stopped writing, or nothing if the scope ends first.
  std::function<std::optional<os::Instant>(const os::CancelScope&)> wait_until_leading;
  std::function<void()> request_shutdown;
};

}  // namespace davit::bridge
