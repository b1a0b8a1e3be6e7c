#pragma once

#include <davit/result.hpp>
#include <davit/time.hpp>

#include <algorithm>
#include <chrono>
#include <string>

namespace sandbox {

using Clock = std::chrono::steady_clock;

/// Collects the times at which an object must be reconciled again, and keeps the earliest.
class Requeue {
 public:
  void within(Clock::duration delay) { delay_ = std::min(delay, delay_); }
  void at_once() { within(Clock::duration::zero()); }

  /// `time` is on the wall clock, which can jump, while the host's timers use the monotonic clock. So the
  /// delay is capped, and the next reconcile computes it again.
  void at(davit::Time time) {
    using namespace std::chrono_literals;
    within(std::clamp<davit::Time::duration>(time - davit::now(), 0us, 10min));
  }

  /// Returns the reconcile's result. With a `failure` the result is an error, which the host counts, logs and
  /// retries soon.
  [[nodiscard]] davit::Result result(const std::string& failure = {}) const {
    if (!failure.empty()) return davit::failed(failure);
    return delay_ == Clock::duration::max() ? davit::done() : davit::requeue_after(delay_);
  }

 private:
  Clock::duration delay_ = Clock::duration::max();
};

}  // namespace sandbox
