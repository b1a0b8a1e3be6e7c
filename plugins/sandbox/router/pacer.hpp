#pragma once

#include "sandbox/router/recent_map.hpp"
#include "sandbox/router/step.hpp"

#include <algorithm>
#include <chrono>
#include <mutex>
#include <string_view>

namespace sandbox::router {

/// Spaces out the requests that have waited for the same Pod. This class is thread-safe.
///
/// They become ready to connect at the same moment, and a small server's listen backlog may hold as few as
/// five connections. The kernel drops the others, whose retransmissions then collide again for minutes.
class Pacer {
 public:
  static constexpr std::chrono::milliseconds interval{5};

  /// Reserves the Sandbox's next free turn, and returns the time until then.
  std::chrono::milliseconds reserve_turn(std::string_view tag, Instant now) {
    const std::scoped_lock lock(mutex_);
    Instant& next = next_turns_[tag];
    const Instant turn = std::max(next, now);
    next = turn + interval;
    return std::chrono::ceil<std::chrono::milliseconds>(turn - now);
  }

 private:
  static constexpr std::size_t sandboxes_per_generation = 1000;

  std::mutex mutex_;
  RecentMap<Instant> next_turns_{sandboxes_per_generation};
};

}  // namespace sandbox::router
