#pragma once

#include "os/scope.hpp"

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
class WriteGate {
  struct Leave {
    void operator()(WriteGate* gate) const noexcept { gate->leave(); }
  };

 public:
  /// A place among the writes in flight, until it is destroyed.
  using Slot = std::unique_ptr<WriteGate, Leave>;

  /// The priority of a write that takes no place, because those that hold them may be waiting for it.
  static constexpr std::int32_t at_once = std::numeric_limits<std::int32_t>::max();

  /// 0: no limit.
  explicit WriteGate(std::size_t limit) : limit_(limit) {}

  /// Waits for a turn. Throws the scope's error if it ends first.
  [[nodiscard]] Slot enter(std::string_view flow, std::int32_t priority, const os::Scope& scope);

  [[nodiscard]] std::size_t waiting() const;
  /// Whether a write is waiting, or was within the second before `now`.
  [[nodiscard]] bool has_backlog(os::Instant now) const;

 private:
  struct Waiter;
  struct Flow {
    std::string name;
    std::multimap<std::int32_t, Waiter*, std::greater<>> waiters;
  };

  void leave() noexcept;

  const std::size_t limit_;
  mutable std::mutex mutex_;
  std::size_t in_flight_ = 0;
  /// Those that have waiters, in the order of their turns.
  std::list<Flow> flows_;
  os::Instant last_wait_ = os::Instant::min();
};

}  // namespace davit::api
