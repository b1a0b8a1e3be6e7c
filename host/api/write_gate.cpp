#include "api/write_gate.hpp"

#include <davit/error.hpp>

#include <algorithm>
#include <condition_variable>

namespace davit::api {

// Each has its own condition, so that a free slot wakes one thread and not a hundred.
struct WriteGate::Waiter {
  std::condition_variable_any woken;
  bool admitted = false;
};

WriteGate::Slot WriteGate::enter(std::string_view flow, std::int32_t priority, const os::Scope& scope) {
  if (limit_ == 0 || priority == at_once) return nullptr;
  std::unique_lock lock(mutex_);
  if (in_flight_ < limit_) {
    ++in_flight_;
    return Slot(this);
  }

  Waiter waiter;
  auto queue = std::ranges::find(flows_, flow, &Flow::name);
  if (queue == flows_.end()) queue = flows_.insert(queue, {.name = std::string(flow)});
  const auto place = queue->waiters.emplace(priority, &waiter);
  if (scope.wait(waiter.woken, lock, [&] { return waiter.admitted; })) return Slot(this);

  last_wait_ = os::Clock::now();
  queue->waiters.erase(place);
  if (queue->waiters.empty()) flows_.erase(queue);
  if (scope.cancelled()) throw Error(Code::Cancelled, "cancelled while waiting for other writes");
  throw Error(Code::TimedOut, "timed out while waiting for other writes");
}

void WriteGate::leave() noexcept {
  const std::scoped_lock lock(mutex_);
  if (flows_.empty()) {
    --in_flight_;
    return;
  }
  // The slot passes straight to the waiter, so that a newcomer cannot take it first.
  auto& waiters = flows_.front().waiters;
  Waiter& next = *waiters.extract(waiters.begin()).mapped();
  if (waiters.empty()) {
    flows_.pop_front();
  } else {
    flows_.splice(flows_.end(), flows_, flows_.begin());
  }
  last_wait_ = os::Clock::now();
  next.admitted = true;
  next.woken.notify_one();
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
