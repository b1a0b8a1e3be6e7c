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
  /// The kind in any spelling that kubectl accepts, such as "po" or "sandboxes.agents.x-k8s.io".
  std::string kind;
  std::string ns;
  std::string name;
};

/// Serves /healthz, /readyz, /metrics, /status and /why until it is destroyed. All of them are read-only.
class AdminServer {
 public:
  struct Sources {
    /// There are no checks for liveness, because it must never depend on the API server.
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
