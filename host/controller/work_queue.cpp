#include "controller/work_queue.hpp"

#include <algorithm>
#include <tuple>
#include <utility>

namespace davit::controller {

bool WorkQueue::ByUrgency::operator()(const Entry* a, const Entry* b) const {
  const State& x = a->second;
  const State& y = b->second;
  return std::tie(y.priority, y.cause.recency, x.arrival) < std::tie(x.priority, x.cause.recency, y.arrival);
}

bool WorkQueue::ByTime::operator()(const Entry* a, const Entry* b) const {
  return std::pair(a->second.due, a->second.arrival) < std::pair(b->second.due, b->second.arrival);
}

bool WorkQueue::ByShare::operator()(const Namespace* a, const Namespace* b) const {
  const auto priority = [](const Namespace* ns) { return (*ns->due.begin())->second.priority; };
  return std::tuple(a->running, priority(b), a->turn) < std::tuple(b->running, priority(a), b->turn);
}

// Applies a change that can move the namespace within `waiting_`.
template <class Change>
void WorkQueue::update_namespace(const std::string& name, const Change& change) {
  const auto [found, is_new] = namespaces_.try_emplace(name);
  Namespace& ns = found->second;
  if (is_new) ns.turn = ++turns_;
  if (!ns.due.empty()) waiting_.erase(&ns);
  change(ns);
  if (!ns.due.empty()) {
    waiting_.insert(&ns);
  } else if (ns.running == 0) {
    namespaces_.erase(found);
  }
}

os::Duration BackoffPolicy::delay(std::uint32_t failures) const {
  os::Duration wait = first;
  for (; failures > 1 && wait < longest; --failures) wait *= 2;
  return std::min(wait, longest);
}

bool WorkQueue::add(const Key& key, std::int32_t priority, os::Duration delay, os::Instant now, Cause cause) {
  promote(now);
  Entry& entry = *entries_.try_emplace(key).first;
  State& state = entry.second;
  const os::Instant due =
      std::max(now + std::clamp(delay, os::Duration::zero(), longest_delay), state.paused_until);
  const bool is_new = !std::exchange(state.queued, true);
  update_namespace(key.ns, [&](Namespace& ns) {
    if (!is_new) {
      ns.due.erase(&entry);
      delayed_.erase(&entry);
    }
    state.priority = is_new ? priority : std::max(state.priority, priority);
    if (is_new || due < state.due) {
      state.due = due;
      state.arrival = ++arrivals_;
      state.cause = std::move(cause);
    } else if (cause.is_fresh_change() ? !state.cause.is_fresh_change()
                                       : state.cause.recency > 0 && cause.recency > state.cause.recency) {
      state.cause = std::move(cause);
    }
    if (!state.running) place(entry, ns, now);
  });
  return is_new;
}

std::optional<WorkQueue::Item> WorkQueue::take(os::Instant now) {
  promote(now);
  Entry* const entry = next_entry();
  if (!entry) return std::nullopt;
  auto& [key, state] = *entry;
  update_namespace(key.ns, [](Namespace& ns) {
    ns.due.erase(ns.due.begin());
    ++ns.running;
  });
  ++running_;
  state.queued = false;
  state.running = true;
  return Item{key, state.priority, now - state.due, std::exchange(state.cause, {})};
}

void WorkQueue::finish(const Item& item, const Result& result, os::Instant now) {
  const auto entry = entries_.find(item.key);
  State& state = entry->second;
  switch (result.kind) {
    case Result::Kind::Done:
      state.failures = 0;
      break;
    case Result::Kind::RequeueAfter:
      state.failures = 0;
      add(item.key, item.priority, result.delay, now, {Cause::Kind::Requeue});
      break;
    case Result::Kind::Conflict:
    case Result::Kind::Error:
      add(item.key, item.priority, retries_.delay(++state.failures), now, {Cause::Kind::Retry});
      break;
    case Result::Kind::TerminalError:
      break;
  }
  if (result.pause > os::Duration::zero()) {
    state.paused_until = now + result.pause;
    // The key is requeued so that its entry, which holds the pause, is not erased.
    if (!state.queued) add(item.key, item.priority, result.pause, now, {Cause::Kind::Requeue});
    state.due = std::max(state.due, state.paused_until);
  }
  state.running = false;
  --running_;
  update_namespace(item.key.ns, [&](Namespace& ns) {
    --ns.running;
    ns.turn = ++turns_;
    if (state.queued) place(*entry, ns, now);
  });
  if (!state.queued && state.failures == 0) entries_.erase(entry);
}

void WorkQueue::begin_write(const Key& key, std::size_t limit) {
  Namespace& ns = namespaces_.at(key.ns);
  ++ns.writing;
  ns.max_writing = limit;
}

bool WorkQueue::end_write(const Key& key) {
  return --namespaces_.at(key.ns).writing == 0;
}

WorkQueue::Entry* WorkQueue::next_entry() const {
  const std::size_t free = workers_ - std::min(running_, workers_);
  for (const Namespace* ns : waiting_) {
    if (ns->max_writing > 0 && ns->writing >= ns->max_writing) continue;
    // No workers are kept free from cluster-scoped keys, since their controller seldom has other keys.
    Entry* const entry = *ns->due.begin();
    if (ns->running < 3 * free || entry->first.ns.empty()) return entry;
    if (free == 0) break;
  }
  return nullptr;
}

os::Instant WorkQueue::next_due() const {
  if (const Entry* const entry = next_entry()) return entry->second.due;
  return delayed_.empty() ? os::Instant::max() : (*delayed_.begin())->second.due;
}

std::map<std::string, WorkQueue::KeyState> WorkQueue::key_states(const Key& key) const {
  std::map<std::string, KeyState> found;
  for (auto entry = entries_.lower_bound({key.ns, key.name});
       entry != entries_.end() && entry->first.ns == key.ns && entry->first.name == key.name; ++entry) {
    const State& state = entry->second;
    found[entry->first.part] = {state.running, state.queued ? std::optional(state.due) : std::nullopt};
  }
  return found;
}

std::map<std::int32_t, std::size_t> WorkQueue::depths(os::Instant now) {
  promote(now);
  std::map<std::int32_t, std::size_t> counts;
  for (const Namespace* ns : waiting_) {
    for (const Entry* entry : ns->due) ++counts[entry->second.priority];
  }
  return counts;
}

void WorkQueue::place(Entry& entry, Namespace& ns, os::Instant now) {
  if (entry.second.due <= now) {
    ns.due.insert(&entry);
  } else {
    delayed_.insert(&entry);
  }
}

// Moves the delayed keys that have become due behind the keys that are already waiting.
void WorkQueue::promote(os::Instant now) {
  while (!delayed_.empty() && (*delayed_.begin())->second.due <= now) {
    Entry* const entry = delayed_.extract(delayed_.begin()).value();
    entry->second.arrival = ++arrivals_;
    update_namespace(entry->first.ns, [&](Namespace& ns) { ns.due.insert(entry); });
  }
}

}  // namespace davit::controller
