// Decides when the router writes the annotation `davit/last-activity`, and with which time.
//
// The sandbox plugin suspends a Sandbox no sooner than one idle period after that time, and resumes it when
// that time is later than `davit/suspended-at`. The router writes a time that is a quarter of the period
// ahead, so it need not write again until that time has come.
#pragma once

#include "sandbox/core/idle.hpp"

#include <davit/json.hpp>
#include <davit/time.hpp>

#include <optional>

namespace sandbox::router {

/// The annotations of a Sandbox that govern its suspension.
struct IdleState {
  /// This is empty if the Sandbox is never suspended for being idle.
  std::optional<Period> period;
  /// This is the epoch if the Sandbox has no valid `davit/last-activity`.
  davit::Time last_activity;
  /// This is set only while the Sandbox is suspended for being idle.
  std::optional<davit::Time> suspended_at;
};

IdleState idle_state_of(const davit::Json& sandbox);

/// Returns the time to write for activity at `activity`, or nothing if the stored time already covers it. The
/// result is always later than the stored time.
std::optional<davit::Time> time_to_record(const IdleState& idle, davit::Time activity);

/// Returns whether a running Sandbox could be suspended before a write in the background takes effect. A
/// request that arrived at `arrival` must then wait for the write.
bool may_be_suspended_soon(const IdleState& idle, davit::Time arrival, davit::Time now);

}  // namespace sandbox::router
