#pragma once

#include "os/cancel_scope.hpp"

#include <algorithm>
#include <chrono>

namespace davit::os {

/// Computes the delays between attempts to reach a server: exponential backoff with jitter.
class Backoff {
 public:
  struct Policy {
    Duration first = std::chrono::milliseconds(800);
    Duration longest = std::chrono::seconds(30);
    /// After this long without a failure, the next delay is `first` again.
    Duration reset_after = std::chrono::minutes(2);
  };

  explicit Backoff(const Policy& policy) : policy_(policy) {}

  /// Returns how long to wait after a failure at `now`. The base delay doubles with each failure in a row,
  /// and a random jitter of up to 100% is added to it.
  Duration after_failure(Instant now) {
    const bool in_a_row = step_ > Duration::zero() && now - last_failure_ < policy_.reset_after;
    step_ = in_a_row ? std::min(2 * step_, policy_.longest) : policy_.first;
    last_failure_ = now;
    return jittered(step_, 1.0);
  }

 private:
  Policy policy_;
  Duration step_{};
  Instant last_failure_;
};

}  // namespace davit::os
