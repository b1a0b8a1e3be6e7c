#pragma once

#include "sandbox/core/requeue.hpp"

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <optional>

namespace sandbox {

/// Defers a pool's refill until its claims pause, so that the API server first stores the writes that clients
/// are waiting for. A pool that is running low never waits.
class RefillLull {
 public:
  /// A pause is this long without a Sandbox leaving the pool.
  static constexpr Clock::duration pause = std::chrono::milliseconds(100);
  static constexpr Clock::duration longest_wait = std::chrono::seconds(1);

  /// Records that a Sandbox has left the pool.
  void record_departure(Clock::time_point now) {
    if (!first_departure_) first_departure_ = now;
    last_departure_ = now;
  }

  /// Returns how long the refill should still wait, or nothing if it is due. It is due at once if the pool
  /// has less than three quarters of its `replicas` Ready.
  std::optional<Clock::duration> remaining(std::int64_t ready, std::int64_t replicas, Clock::time_point now) {
    if (!first_departure_) return std::nullopt;
    const Clock::time_point due = std::min(last_departure_ + pause, *first_departure_ + longest_wait);
    if (now < due && 4 * ready >= 3 * replicas) return due - now;
    first_departure_.reset();
    return std::nullopt;
  }

 private:
  std::optional<Clock::time_point> first_departure_;
  Clock::time_point last_departure_;
};

}  // namespace sandbox
