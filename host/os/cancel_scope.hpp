#pragma once

#include <chrono>
#include <stop_token>
#include <utility>

namespace davit::os {

/// The host measures every interval on the monotonic clock.
using Clock = std::chrono::steady_clock;
using Duration = Clock::duration;
using Instant = Clock::time_point;

/// A deadline and a cancellation token, like Go's context.Context. Every function that blocks takes one. A
/// default-constructed scope never ends.
class CancelScope {
 public:
  CancelScope() = default;
  explicit CancelScope(std::stop_token stop, Instant deadline = Instant::max())
      : stop_(std::move(stop)), deadline_(deadline) {}

  /// Returns a copy of this scope that ends no later than `limit` from now.
  [[nodiscard]] CancelScope within(Duration limit) const;

  [[nodiscard]] const std::stop_token& stop_token() const noexcept { return stop_; }
  [[nodiscard]] Instant deadline() const noexcept { return deadline_; }
  [[nodiscard]] bool cancelled() const noexcept { return stop_.stop_requested(); }
  [[nodiscard]] bool ended() const noexcept { return cancelled() || Clock::now() >= deadline_; }

  /// Throws a `Code::Cancelled` or `Code::TimedOut` error if the scope has ended.
  void check() const;

  /// Sleeps for `duration`. Returns false early if the scope ends first.
  bool sleep(Duration duration) const;  // NOLINT(modernize-use-nodiscard): a loop may check the scope itself.

  /// Waits on a `std::condition_variable_any` until `ready()`. Returns false if the scope ends first.
  template <class Condition, class Lock, class Predicate>
  bool wait(Condition& condition, Lock& lock, Predicate ready) const {
    return condition.wait_until(lock, stop_, deadline_, std::move(ready));
  }

 private:
  std::stop_token stop_;
  Instant deadline_ = Instant::max();
};

/// Returns `base` plus a random duration of up to `factor` times `base`.
Duration jittered(Duration base, double factor);

}  // namespace davit::os
