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

/// Limits the writes in flight, because more than the server can serve only make every one of them slower.
/// Flows that wait take turns. Within a flow the highest priority goes first, and then the earliest.
/// A write that has stalled counts against its own flow alone, so one flow cannot stop the others.
class WriteGate {
  struct Place {
    std::string flow;
    os::Instant since;
  };
  using Places = std::list<Place>;
  struct Leave {
    void operator()(WriteGate* gate) const noexcept { gate->leave(place); }

    Places::iterator place;
  };

 public:
  /// A place among the writes in flight, until it is destroyed.
  using Slot = std::unique_ptr<WriteGate, Leave>;

  /// The priority of a write that takes no place, because those that hold them may be waiting for it.
  static constexpr std::int32_t at_once = std::numeric_limits<std::int32_t>::max();

  /// 0: no limit.
  explicit WriteGate(std::size_t limit, os::Duration stalled_after = std::chrono::seconds(2))
      : limit_(limit), stalled_after_(stalled_after) {}

  /// Waits for a turn. Throws the scope's error if it ends first.
  [[nodiscard]] Slot enter(std::string_view flow, std::int32_t priority, const os::CancelScope& scope);

  [[nodiscard]] std::size_t limit() const noexcept { return limit_; }
  [[nodiscard]] std::size_t waiting() const;
  /// Whether a write is waiting, or was within the second before `now`.
  [[nodiscard]] bool has_backlog(os::Instant now) const;

 private:
  struct Waiter;
  struct Flow {
    std::string name;
    std::multimap<std::int32_t, Waiter*, std::greater<>> waiters;
  };

  [[nodiscard]] bool has_room(std::string_view flow, os::Instant now) const;
  void admit_waiters() noexcept;
  void leave(Places::iterator place) noexcept;

  const std::size_t limit_;
  const os::Duration stalled_after_;
  mutable std::mutex mutex_;
  Places in_flight_;
  /// Those that have waiters, in the order of their turns.
  std::list<Flow> flows_;
  os::Instant last_wait_ = os::Instant::min();
};

}  // namespace davit::api
