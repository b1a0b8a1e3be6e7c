#pragma once

#include "os/scope.hpp"

#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace davit::admission {
class Router;
}
namespace davit::api {
class Client;
class Discovery;
}  // namespace davit::api
namespace davit::cache {
class ObjectClient;
class Registry;
}  // namespace davit::cache
namespace davit::runtime {
class CrashLedger;
class CrdInstaller;
class EventRecorder;
class History;
class SpanExporter;
}  // namespace davit::runtime
namespace davit::telemetry {
class Metrics;
}

namespace davit::bridge {

/// The parts of the host that running plugins share. It must outlive them.
struct Services {
  api::Client& client;
  api::Discovery& discovery;
  cache::Registry& caches;
  cache::ObjectClient& objects;
  runtime::CrdInstaller& crds;
  runtime::EventRecorder& events;
  runtime::CrashLedger& crashes;
  runtime::History& history;
  admission::Router& webhooks;
  telemetry::Metrics& metrics;
  /// Null when tracing is off.
  runtime::SpanExporter* spans = nullptr;
  /// None: every namespace.
  std::vector<std::string> namespaces;
  /// Returns a time by which every earlier leader had stopped writing, or nothing if the scope ends first.
  std::function<std::optional<os::Instant>(const os::Scope&)> wait_until_leading;
  std::function<void()> request_shutdown;
};

}  // namespace davit::bridge
