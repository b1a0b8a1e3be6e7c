#pragma once

#include "config/listen.hpp"
#include "net/server.hpp"
#include "telemetry/probe.hpp"

#include <vector>

namespace davit::telemetry {
class Metrics;
}

namespace davit::cli {

/// Serves /healthz, /readyz and /metrics until it is destroyed.
class AdminServer {
 public:
  /// Liveness has no checks to give: it must never depend on the API server.
  AdminServer(const config::Listen& listen, telemetry::Metrics& metrics,
              std::vector<telemetry::Probe::Check> readiness);

 private:
  [[nodiscard]] net::ServerResponse respond(const net::ServerRequest& request) const;

  telemetry::Metrics& metrics_;
  const telemetry::Probe liveness_;
  const telemetry::Probe readiness_;
  net::Server server_;
};

}  // namespace davit::cli
