// The part of the job health that checks what the kubelet reports in the Node's status.
#pragma once

#include "nodeagent/agent/job.hpp"

#include <chrono>
#include <optional>
#include <set>
#include <string>
#include <vector>

namespace nodeagent {

/// Notices a Node that keeps losing and regaining its condition Ready.
class ReadyTurns {
 public:
  using Instant = std::chrono::steady_clock::time_point;

  /// Takes the Node's status at `now`. Returns true at the fifth turn to Ready within 10 minutes, and then
  /// counts from zero. The first status is no turn.
  bool is_flapping(const Json& status, Instant now);

 private:
  std::optional<Json> last_;
  std::vector<Instant> turns_;
};

/// Returns whether a Node's `status.addresses` has an InternalIP or an ExternalIP.
bool has_ip_address(const Json& addresses);

/// Returns `addresses`, followed by each InternalIP of `earlier` that is among the addresses in `local`.
Json restore_internal_ips(Json addresses, const Json& earlier, const std::set<std::string>& local);

void declare_node_status_check(davit::Setup& setup, const std::shared_ptr<Agent>& agent);

}  // namespace nodeagent
