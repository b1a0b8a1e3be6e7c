#include "api/write_gate.hpp"

#include <davit/error.hpp>

#include <algorithm>
#include <condition_variable>
#include <utility>

namespace davit::api {

// Each has its own condition, so that a free slot wakes one thread and not a hundred.
struct WriteGate::Waiter {
  std::condition_variable_any woken;
  /// Its one item moves to `in_flight_` on admission.
  Places place;
};

WriteGate::Slot WriteGate::enter(std::string_view flow, std::int32_t priority, const os::CancelScope& scope) {
  if (limit_ == 0 || priority == at_once) return nullptr;
  Waiter waiter{.place = {{std::string(flow), os::Clock::now()}}};
  const Leave leaving{waiter.place.begin()};
  std::unique_lock lock(mutex_);
  auto queue = std::ranges::find(flows_, flow, &Flow::name);
  if (queue == flows_.end() && has_room(flow, leaving.place->since)) {
    in_flight_.splice(in_flight_.end(), waiter.place);
    return {this, leaving};
  }

  if (queue == flows_.end()) queue = flows_.insert(queue, {.name = std::string(flow)});
  const auto position = queue->waiters.emplace(priority, &waiter);
  const auto admitted = [&] { return waiter.place.empty(); };
  // Nothing announces that a write has stalled.
  while (!scope.within(stalled_after_).wait(waiter.woken, lock, admitted) && !scope.ended()) admit_waiters();
  if (admitted()) return {this, leaving};

  last_wait_ = os::Clock::now();
  queue->waiters.erase(position);
  if (queue->waiters.empty()) flows_.erase(queue);
  if (scope.cancelled()) throw Error(Code::Cancelled, "cancelled while waiting for other writes");
  throw Error(Code::TimedOut, "timed out while waiting for other writes");
}

bool WriteGate::has_room(std::string_view flow, os::Instant now) const {
  const auto counts = [&](const Place& place) {
    return place.flow == flow || now - place.since < stalled_after_;
  };
  return in_flight_.size() < limit_ || std::cmp_less(std::ranges::count_if(in_flight_, counts), limit_);
}

// A place passes straight to a waiter, so that a newcomer cannot take it first.
void WriteGate::admit_waiters() noexcept {
  const os::Instant now = os::Clock::now();
  const auto may_go = [&](const Flow& flow) { return has_room(flow.name, now); };
  for (auto flow = flows_.end(); (flow = std::ranges::find_if(flows_, may_go)) != flows_.end();) {
    Waiter& next = *flow->waiters.extract(flow->waiters.begin()).mapped();
    if (flow->waiters.empty()) {
      flows_.erase(flow);
    } else {
      flows_.splice(flows_.end(), flows_, flow);
    }
    last_wait_ = next.place.front().since = now;
    in_flight_.splice(in_flight_.end(), next.place);
    next.woken.notify_one();
  }
}

void WriteGate::leave(Places::iterator place) noexcept {
  const std::scoped_lock lock(mutex_);
  in_flight_.erase(place);
  admit_waiters();
}

std::size_t WriteGate::waiting() const {
  const std::scoped_lock lock(mutex_);
  std::size_t count = 0;
  for (const Flow& flow : flows_) count += flow.waiters.size();
  return count;
}

bool WriteGate::has_backlog(os::Instant now) const {
  const std::scoped_lock lock(mutex_);
  return !flows_.empty() || last_wait_ > now - std::chrono::seconds(1);
}

}  // namespace davit::api
