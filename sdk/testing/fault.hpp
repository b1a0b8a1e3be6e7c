#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <vector>

namespace davit::test::detail {

/// The one thing that goes wrong in a trial.
struct Fault {
  enum class Kind : std::uint8_t {
    None,
    // These happen at a write.
    KillBefore,
    KillAfter,
    LostReply,
    Conflict,
    ServerError,
    ProxyNotFound,
    ProxyUnavailable,
    // This lasts for a whole trial.
    LateWatch,
    // These happen to a watch at the end of a step.
    /// The standby has missed the events of that step, or of every step so far.
    Failover,
    BlindFailover,
    CutWatch,
    WatchNotFound,
    WatchExpired,
  };

  /// Returns for example "patch:pods/status:2:lost-reply" or "watch:pods:1:cut".
  [[nodiscard]] std::string name() const;
  [[nodiscard]] bool is_failover() const { return kind == Kind::Failover || kind == Kind::BlindFailover; }

  Kind kind = Kind::None;
  /// For example "patch:pods/status" for a write, or "watch:pods".
  std::string target;
  /// Which write to that target, or which step, counted from 1.
  std::size_t number = 0;
};

/// What a host asked of the API server in one trial.
struct Traffic {
  /// The number of writes to each target. A target has no object name, since names may be random.
  std::map<std::string, std::size_t> writes;
  std::set<std::string> watches;
};

/// Returns every fault for a scenario that made these requests in that many steps.
std::vector<Fault> faults_for(const Traffic& traffic, std::size_t steps, bool elects_a_leader);

}  // namespace davit::test::detail
