#include "api/write_limiter.hpp"

#include <davit/error.hpp>

#include <algorithm>
#include <condition_variable>
#include <tuple>
#include <utility>

namespace davit::api {
namespace {

/// An idle flow is remembered as stalled for longer than the longest default backoff of a reconcile.
constexpr auto stall_memory = std::chrono::minutes(20);

}  // namespace

struct WriteLimiter::Write {
  Share* plugin = nullptr;
  Flows::iterator flow;
  std::int32_t priority = 0;
  /// This is set while the write waits. Each waiter has its own, so that a free slot wakes only one thread.
  std::condition_variable_any* woken = nullptr;

  // These describe the moment at which the write was admitted.
  os::Instant since;
  bool flow_was_stalled = false;
  std::size_t in_flight = 0;

  [[nodiscard]] bool is_of_stalled_flow() const { return flow->second.last_stall.has_value(); }
  [[nodiscard]] auto rank() const {
    const FlowState& own = flow->second;
    return std::tuple(plugin->in_flight, plugin->turn, own.in_flight, own.turn, -std::int64_t{priority});
  }
};

WriteLimiter::Slot& WriteLimiter::Slot::operator=(Slot&& other) noexcept {
  std::swap(limiter_, other.limiter_);
  std::swap(write_, other.write_);
  std::swap(type_, other.type_);
  std::swap(sent_, other.sent_);
  std::swap(outcome_, other.outcome_);
  return *this;
}

WriteLimiter::Slot::~Slot() {
  if (limiter_) limiter_->release(*this);
}

void WriteLimiter::Slot::note_sent(std::string type) {
  type_ = std::move(type);
  sent_ = os::Clock::now();
}

WriteLimiter::WriteLimiter(std::optional<std::size_t> fixed_limit, os::Duration stalled_after)
    : fixed_limit_(fixed_limit), stalled_after_(stalled_after) {}

WriteLimiter::~WriteLimiter() = default;

WriteLimiter::Slot WriteLimiter::enter(const Flow& flow, std::int32_t priority,
                                       const os::CancelScope& scope) {
  if (fixed_limit_ == 0U || priority == unlimited_priority) return {};
  std::unique_lock lock(mutex_);
  const auto [state, is_new] = flows_.try_emplace(flow);
  if (is_new) state->second.turn = ++turns_;
  const auto write = waiting_.insert(waiting_.end(),
                                     {.plugin = &plugins_[flow.plugin], .flow = state, .priority = priority});
  ++state->second.waiting;
  const auto admitted = [&] { return write->in_flight > 0; };
  os::Duration until_stall = admit_waiters(os::Clock::now());
  if (admitted()) return {*this, write};

  std::condition_variable_any woken;
  write->woken = &woken;
  // Nothing signals that a write has stalled, so waiters check again when the next one would.
  while (!scope.within(until_stall).wait(woken, lock, admitted) && !scope.ended())
    until_stall = admit_waiters(os::Clock::now());
  if (admitted()) return {*this, write};

  const os::Instant now = os::Clock::now();
  (write->is_of_stalled_flow() ? stalled_ : normal_).last_wait = now;
  waiting_.erase(write);
  --state->second.waiting;
  forget_if_idle(state, now);
  if (scope.cancelled()) throw Error(Code::Cancelled, "cancelled while waiting for other writes");
  throw Error(Code::TimedOut, "timed out while waiting for other writes");
}

// Returns the shortest time in which another write can stall.
os::Duration WriteLimiter::mark_stalled_flows(os::Instant now) noexcept {
  for (const Write& write : in_flight_) {
    if (now - write.since < stalled_after_) return write.since + stalled_after_ - now;
    write.flow->second.last_stall = now;
  }
  return stalled_after_;
}

// A free slot is handed directly to a waiter, so that a new write cannot take it first. Returns the
// shortest time in which another write can stall.
os::Duration WriteLimiter::admit_waiters(os::Instant now) noexcept {
  const os::Duration until_stall = mark_stalled_flows(now);
  for (const bool stalled : {false, true}) {
    const std::size_t limit = limit_of(stalled);
    std::size_t in_flight = 0;
    std::size_t recent = 0;
    for (const Write& write : in_flight_) {
      if (write.is_of_stalled_flow() != stalled) continue;
      ++in_flight;
      if (now - write.since < stalled_after_) ++recent;
    }
    // When stalled writes hold the slots, a flow with none in flight may still send one. Otherwise a flow
    // that had one slow write would have to wait for a namespace in which every write hangs.
    for (; recent < limit; ++recent) {
      const auto next = next_waiter(stalled, in_flight >= limit);
      if (next == waiting_.end()) break;
      admit(next, ++in_flight, now);
    }
  }
  return until_stall;
}

WriteLimiter::Writes::iterator WriteLimiter::next_waiter(bool stalled, bool only_idle_flows) noexcept {
  auto next = waiting_.end();
  for (auto write = waiting_.begin(); write != waiting_.end(); ++write) {
    if (write->is_of_stalled_flow() != stalled || (only_idle_flows && write->flow->second.in_flight > 0))
      continue;
    if (next == waiting_.end() || write->rank() < next->rank()) next = write;
  }
  return next;
}

void WriteLimiter::admit(Writes::iterator write, std::size_t in_flight, os::Instant now) noexcept {
  FlowState& flow = write->flow->second;
  --flow.waiting;
  ++flow.in_flight;
  ++write->plugin->in_flight;
  flow.turn = write->plugin->turn = ++turns_;
  write->since = now;
  write->flow_was_stalled = write->is_of_stalled_flow();
  write->in_flight = in_flight;
  in_flight_.splice(in_flight_.end(), waiting_, write);
  if (std::condition_variable_any* const woken = std::exchange(write->woken, nullptr)) {
    (write->flow_was_stalled ? stalled_ : normal_).last_wait = now;
    woken->notify_one();
  }
}

void WriteLimiter::release(const Slot& slot) noexcept {
  const std::scoped_lock lock(mutex_);
  const os::Instant now = os::Clock::now();
  mark_stalled_flows(now);
  const Write& write = *slot.write_;
  const auto flow = write.flow;
  // A write counts towards a limit only if its flow was under that limit from start to end.
  if (!fixed_limit_ && slot.sent_ && write.flow_was_stalled == write.is_of_stalled_flow()) {
    (write.flow_was_stalled ? stalled_ : normal_)
        .adaptive.record({slot.type_, *slot.sent_, now, write.in_flight, slot.outcome_});
  }
  // The wait is long enough for the writes that replaced the stalled ones to stall too, if they will.
  if (flow->second.last_stall < now - 2 * stalled_after_) flow->second.last_stall.reset();
  --write.plugin->in_flight;
  --flow->second.in_flight;
  in_flight_.erase(slot.write_);
  forget_if_idle(flow, now);
  admit_waiters(now);
}

void WriteLimiter::forget_if_idle(Flows::iterator flow, os::Instant now) noexcept {
  const auto is_idle = [](const FlowState& state) { return state.in_flight == 0 && state.waiting == 0; };
  if (!is_idle(flow->second)) return;
  if (!flow->second.last_stall) {
    flows_.erase(flow);
    return;
  }
  std::erase_if(flows_, [&](const auto& other) {
    return is_idle(other.second) && other.second.last_stall < now - stall_memory;
  });
}

bool WriteLimiter::is_stalled(const Flow& flow) const {
  const auto state = flows_.find(flow);
  return state != flows_.end() && state->second.last_stall;
}

std::size_t WriteLimiter::limit_of(bool stalled) const {
  return fixed_limit_.value_or((stalled ? stalled_ : normal_).adaptive.value());
}

std::size_t WriteLimiter::limit_for(const Flow& flow) const {
  const std::scoped_lock lock(mutex_);
  return limit_of(is_stalled(flow));
}

bool WriteLimiter::has_backlog(const Flow& flow, os::Instant now) const {
  const std::scoped_lock lock(mutex_);
  const bool stalled = is_stalled(flow);
  return (stalled ? stalled_ : normal_).last_wait > now - std::chrono::seconds(1) ||
         std::ranges::count(waiting_, stalled, &Write::is_of_stalled_flow) > 0;
}

WriteLimiter::Status WriteLimiter::status() const {
  const std::scoped_lock lock(mutex_);
  Status status{.normal = {.limit = limit_of(false)}, .stalled = {.limit = limit_of(true)}};
  for (const auto& [flow, state] : flows_) {
    Usage& usage = state.last_stall ? status.stalled : status.normal;
    usage.in_flight += state.in_flight;
    usage.waiting += state.waiting;
  }
  return status;
}

}  // namespace davit::api
