#pragma once

#include "os/cancel_scope.hpp"

#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>
#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>

namespace davit::api {

/// Limits the writes in flight, because sending more than the API server can handle only makes each of them
/// slower. Waiting flows are served round-robin. Within a flow, the highest priority goes first, and then the
/// earliest write. A write that has stalled counts only against its own flow, so one flow cannot block the
/// others.
class WriteLimiter {
  struct InFlightWrite {
    std::string flow;
    os::Instant since;
  };
  using InFlightWrites = std::list<InFlightWrite>;
  struct Release {
    void operator()(WriteLimiter* limiter) const noexcept { limiter->release(write); }

    InFlightWrites::iterator write;
  };

 public:
  /// Counts as a write in flight until it is destroyed.
  using Slot = std::unique_ptr<WriteLimiter, Release>;

  /// A write of this priority bypasses the limit, because the writes in flight may be waiting for it.
  static constexpr std::int32_t unlimited_priority = std::numeric_limits<std::int32_t>::max();

  /// A limit of 0 means that there is none.
  explicit WriteLimiter(std::size_t limit, os::Duration stalled_after = std::chrono::seconds(2))
      : limit_(limit), stalled_after_(stalled_after) {}

  /// Waits until the write may be sent. Throws the scope's error if the scope ends first.
  [[nodiscard]] Slot enter(std::string_view flow, std::int32_t priority, const os::CancelScope& scope);

  [[nodiscard]] std::size_t limit() const noexcept { return limit_; }
  [[nodiscard]] std::size_t waiting() const;
  /// Returns whether a write is waiting, or was within the second before `now`.
  [[nodiscard]] bool has_backlog(os::Instant now) const;

 private:
  struct Waiter;
  struct Flow {
    std::string name;
    std::multimap<std::int32_t, Waiter*, std::greater<>> waiters;
  };

  [[nodiscard]] bool has_room(std::string_view flow, os::Instant now) const;
  void admit_waiters() noexcept;
  void release(InFlightWrites::iterator write) noexcept;

  const std::size_t limit_;
  const os::Duration stalled_after_;
  mutable std::mutex mutex_;
  InFlightWrites in_flight_;
  /// The flows that have waiters, in the order in which they will be served.
  std::list<Flow> flows_;
  os::Instant last_wait_ = os::Instant::min();
};

}  // namespace davit::api
