#pragma once

#include <chrono>
#include <stop_token>
#include <utility>

namespace davit::os {

/// Every interval in the host runs on the monotonic clock.
using Clock = std::chrono::steady_clock;
using Duration = Clock::duration;
using Instant = Clock::time_point;

/// How long a piece of work may go on: until a deadline, or until it is cancelled.
/// Every function that blocks takes one. The default never ends.
class CancelScope {
 public:
  CancelScope() = default;
  explicit CancelScope(std::stop_token stop, Instant deadline = Instant::max())
      : stop_(std::move(stop)), deadline_(deadline) {}

  /// This scope, ending `limit` from now at the latest.
  [[nodiscard]] CancelScope within(Duration limit) const;

  [[nodiscard]] const std::stop_token& stop_token() const noexcept { return stop_; }
  [[nodiscard]] Instant deadline() const noexcept { return deadline_; }
  [[nodiscard]] bool cancelled() const noexcept { return stop_.stop_requested(); }
  [[nodiscard]] bool ended() const noexcept { return cancelled() || Clock::now() >= deadline_; }

  /// Throws a `Code::Cancelled` or `Code::TimedOut` error if the scope has ended.
  void check() const;

  /// Waits for `duration`. Returns false, sooner, if the scope ends first.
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

/// `base` plus a random part of up to `factor` times `base`.
Duration jittered(Duration base, double factor);

}  // namespace davit::os
