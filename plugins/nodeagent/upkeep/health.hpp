// The part of the job health that checks containerd and the kubelet, and restarts them. It makes no request
// to the API server.
#pragma once

#include "nodeagent/agent/job.hpp"

#include <chrono>
#include <optional>
#include <string_view>

namespace nodeagent {

/// Decides from the results of a service's checks what to report, and when to restart the service.
class Outage {
 public:
  using Instant = std::chrono::steady_clock::time_point;

  struct Response {
    bool is_first_failure = false;
    bool restarts = false;
  };

  /// Takes a failed check that ran from `began` to `ended`. After a restart, `grace` is counted again.
  Response fail(Instant began, Instant ended, std::chrono::nanoseconds grace);
  /// Ends the outage, and returns whether there was one.
  bool end();

 private:
  std::optional<Instant> since_;
};

/// Returns whether the last applied config disables or stops the unit.
bool is_stopped_by_config(const NodeContext& node, std::string_view unit);

/// Records a Warning with that reason and cause, and restarts the unit.
void restart_unhealthy(NodeContext& node, std::string_view unit, std::string_view reason,
                       std::string_view cause);

void declare_service_checks(davit::Setup& setup, const std::shared_ptr<Agent>& agent);

}  // namespace nodeagent
