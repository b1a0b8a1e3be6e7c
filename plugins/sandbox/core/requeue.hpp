#pragma once

#include <davit/result.hpp>
#include <davit/time.hpp>

#include <algorithm>
#include <chrono>
#include <string>

namespace sandbox {

using Clock = std::chrono::steady_clock;

/// The earliest of the times at which an object needs another look.
class Requeue {
 public:
  void within(Clock::duration delay) { delay_ = std::min(delay, delay_); }

  /// Timers run on the monotonic clock, and this on the wall clock, which can be stepped.
  void at(davit::Time time) {
    using namespace std::chrono_literals;
    within(std::clamp<davit::Time::duration>(time - davit::now(), 0us, 10min));
  }

  /// A failure is returned so that the host counts it, logs it, and runs again soon.
  [[nodiscard]] davit::Result result(const std::string& failure = {}) const {
    if (!failure.empty()) return davit::failed(failure);
    return delay_ == Clock::duration::max() ? davit::done() : davit::requeue_after(delay_);
  }

 private:
  Clock::duration delay_ = Clock::duration::max();
};

}  // namespace sandbox
