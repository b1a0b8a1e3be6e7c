#pragma once

#include "config/listen.hpp"
#include "net/server.hpp"
#include "telemetry/probe.hpp"

#include <davit/json.hpp>

#include <functional>
#include <string>
#include <vector>

namespace davit::telemetry {
class Metrics;
}

namespace davit::admin {

struct ObjectQuery {
  /// As kubectl spells it.
  std::string kind;
  std::string ns;
  std::string name;
};

/// Serves /healthz, /readyz, /metrics, /status and /why until it is destroyed. None of them changes anything.
class AdminServer {
 public:
  struct Sources {
    /// Liveness has no checks to give: it must never depend on the API server.
    std::vector<telemetry::Probe::Check> readiness;
    std::function<Json(bool details)> status;
    std::function<Json(const ObjectQuery&)> why;
  };

  AdminServer(const config::Listen& listen, bool details_for_anyone, telemetry::Metrics& metrics,
              Sources sources);

 private:
  [[nodiscard]] net::ServerResponse respond(const net::ServerRequest& request) const;
  [[nodiscard]] net::ServerResponse explain(const net::ServerRequest& request) const;

  const bool details_for_anyone_;
  telemetry::Metrics& metrics_;
  const Sources sources_;
  const telemetry::Probe liveness_;
  const telemetry::Probe readiness_;
  net::Server server_;
};

}  // namespace davit::admin
