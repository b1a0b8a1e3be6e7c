#include "api/write_limiter.hpp"

#include <davit/error.hpp>

#include <algorithm>
#include <condition_variable>
#include <utility>

namespace davit::api {

// Each waiter has its own condition variable, so that a free slot wakes one thread and not all of them.
struct WriteLimiter::Waiter {
  std::condition_variable_any woken;
  /// This list has one item, which moves to `in_flight_` when the write is admitted.
  InFlightWrites write;
};

WriteLimiter::Slot WriteLimiter::enter(std::string_view flow, std::int32_t priority,
                                       const os::CancelScope& scope) {
  if (limit_ == 0 || priority == unlimited_priority) return nullptr;
  Waiter waiter{.write = {{std::string(flow), os::Clock::now()}}};
  const Release releaser{waiter.write.begin()};
  std::unique_lock lock(mutex_);
  auto queue = std::ranges::find(flows_, flow, &Flow::name);
  if (queue == flows_.end() && has_room(flow, releaser.write->since)) {
    in_flight_.splice(in_flight_.end(), waiter.write);
    return {this, releaser};
  }

  if (queue == flows_.end()) queue = flows_.insert(queue, {.name = std::string(flow)});
  const auto position = queue->waiters.emplace(priority, &waiter);
  const auto admitted = [&] { return waiter.write.empty(); };
  // Nothing signals that a write has stalled, so waiters check again every `stalled_after_`.
  while (!scope.within(stalled_after_).wait(waiter.woken, lock, admitted) && !scope.ended()) admit_waiters();
  if (admitted()) return {this, releaser};

  last_wait_ = os::Clock::now();
  queue->waiters.erase(position);
  if (queue->waiters.empty()) flows_.erase(queue);
  if (scope.cancelled()) throw Error(Code::Cancelled, "cancelled while waiting for other writes");
  throw Error(Code::TimedOut, "timed out while waiting for other writes");
}

bool WriteLimiter::has_room(std::string_view flow, os::Instant now) const {
  const auto counts = [&](const InFlightWrite& write) {
    return write.flow == flow || now - write.since < stalled_after_;
  };
  return in_flight_.size() < limit_ || std::cmp_less(std::ranges::count_if(in_flight_, counts), limit_);
}

// A free slot is handed directly to a waiter, so that a new write cannot take it first.
void WriteLimiter::admit_waiters() noexcept {
  const os::Instant now = os::Clock::now();
  const auto may_go = [&](const Flow& flow) { return has_room(flow.name, now); };
  for (auto flow = flows_.end(); (flow = std::ranges::find_if(flows_, may_go)) != flows_.end();) {
    Waiter& next = *flow->waiters.extract(flow->waiters.begin()).mapped();
    if (flow->waiters.empty()) {
      flows_.erase(flow);
    } else {
      flows_.splice(flows_.end(), flows_, flow);
    }
    last_wait_ = next.write.front().since = now;
    in_flight_.splice(in_flight_.end(), next.write);
    next.woken.notify_one();
  }
}

void WriteLimiter::release(InFlightWrites::iterator write) noexcept {
  const std::scoped_lock lock(mutex_);
  in_flight_.erase(write);
  admit_waiters();
}

std::size_t WriteLimiter::waiting() const {
  const std::scoped_lock lock(mutex_);
  std::size_t count = 0;
  for (const Flow& flow : flows_) count += flow.waiters.size();
  return count;
}

bool WriteLimiter::has_backlog(os::Instant now) const {
  const std::scoped_lock lock(mutex_);
  return !flows_.empty() || last_wait_ > now - std::chrono::seconds(1);
}

}  // namespace davit::api
