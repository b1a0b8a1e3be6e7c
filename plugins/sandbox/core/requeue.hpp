// When a reconcile writes, and when it runs again.
#pragma once

#include <davit/context.hpp>
#include <davit/result.hpp>
#include <davit/time.hpp>

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <optional>
#include <string>

namespace sandbox {

using Clock = std::chrono::steady_clock;

/// When writes must wait their turn, what someone waits for goes first.
namespace priority {
inline constexpr std::int32_t waiting_claim = 50;
inline constexpr std::int32_t deferred_metadata = -10;
inline constexpr std::int32_t refill = -20;
}  // namespace priority

/// Only a refusal proves that a write did not happen: a 5xx or a timeout of the server's may follow one that
/// did.
inline bool may_have_happened(const davit::Error& error) {
  return error.code() == davit::Code::OutcomeUnknown || error.http_code() >= 500;
}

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
