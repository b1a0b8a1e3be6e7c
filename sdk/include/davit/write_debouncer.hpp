#pragma once

#include <davit/context.hpp>

#include <algorithm>
#include <chrono>
#include <optional>

namespace davit {

/// Defers a write that no client is waiting for, such as a status that only reports progress, so that it can
/// be merged with the next write. Keep one for each object, in a `PerObject`.
///
///     const auto wait = debouncer.remaining(ctx);
///     if (wait) return davit::requeue_after(*wait);
///     ctx.save_status(object, status);
///     debouncer.reset();
class WriteDebouncer {
 public:
  using Clock = std::chrono::steady_clock;

  /// The longest that a write is deferred while the host has a backlog of writes.
  static constexpr Clock::duration delay_under_backlog = std::chrono::seconds(15);

  WriteDebouncer() = default;
  /// `delay` is how long a write is deferred when there is no backlog. The default is 1 s.
  explicit WriteDebouncer(Clock::duration delay) : delay_(delay) {}

  /// Returns how long to wait before calling again, or nothing if the write is due. The first call starts the
  /// delay. A wait is at most 1 s, so that the end of a backlog is noticed. In a plan the write is always
  /// due.
  std::optional<Clock::duration> remaining(const Context& ctx) {
    return ctx.is_plan() ? std::nullopt : remaining(ctx.has_write_backlog());
  }

  /// This is the same without a callback's context, and so knows nothing of plans.
  std::optional<Clock::duration> remaining(bool has_backlog, Clock::time_point now = Clock::now()) {
    if (!since_) since_ = now;
    const Clock::duration left = *since_ + (has_backlog ? delay_under_backlog : delay_) - now;
    if (left <= Clock::duration::zero()) return std::nullopt;
    return std::min<Clock::duration>(left, std::chrono::seconds(1));
  }

  /// Call this once the write has been made, or is no longer needed.
  void reset() { since_.reset(); }
  [[nodiscard]] bool is_deferring() const { return since_.has_value(); }

 private:
  Clock::duration delay_ = std::chrono::seconds(1);
  std::optional<Clock::time_point> since_;
};

}  // namespace davit
