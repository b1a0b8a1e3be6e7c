#include "operator/state/movie_state.hpp"

#include <algorithm>
#include <utility>

namespace kuberik {

using davit::Key;

namespace {

bool is_same_spec(const Movie& a, const Movie& b) {
  return a.uid == b.uid && a.generation == b.generation;
}

}  // namespace

bool ConcurrencyQueue::try_acquire(const Key& key, const FreeSlots& free_slots) {
  const std::scoped_lock lock(mutex_);
  if (positions_.try_emplace(key, next_position_).second) keys_in_order_.emplace(next_position_++, key);
  const std::vector<Key> next = keys_within_limit(free_slots);
  notified_.erase(key);
  if (std::ranges::find(next, key) != next.end()) notified_.insert(key);
  return notified_.contains(key);
}

void ConcurrencyQueue::remove(const Key& key) {
  const std::scoped_lock lock(mutex_);
  if (const auto position = positions_.extract(key)) keys_in_order_.erase(position.mapped());
  notified_.erase(key);
}

std::vector<Key> ConcurrencyQueue::notify_next(const FreeSlots& free_slots) {
  const std::scoped_lock lock(mutex_);
  std::vector<Key> next = keys_within_limit(free_slots);
  // Calling one that is at work would cut short its wait after a failure.
  std::erase_if(next, [&](const Key& key) { return notified_.contains(key); });
  notified_.insert(next.begin(), next.end());
  return next;
}

std::vector<Key> ConcurrencyQueue::keys_within_limit(const FreeSlots& free_slots) const {
  const std::size_t count = keys_in_order_.empty() ? 0 : free_slots();
  std::vector<Key> keys;
  for (const auto& [position, key] : keys_in_order_) {
    if (keys.size() == count) break;
    keys.push_back(key);
  }
  return keys;
}

bool MessageByKey::set(const Key& key, std::string message) {
  const std::scoped_lock lock(mutex_);
  return message.empty() ? messages_.erase(key) > 0
                         : messages_.insert_or_assign(key, std::move(message)).second;
}

std::string MessageByKey::get(const Key& key) const {
  const std::scoped_lock lock(mutex_);
  const auto found = messages_.find(key);
  return found == messages_.end() ? std::string() : found->second;
}

std::string MessageByKey::first() const {
  const std::scoped_lock lock(mutex_);
  return messages_.empty() ? std::string() : messages_.begin()->second;
}

void MessageByKey::clear() {
  const std::scoped_lock lock(mutex_);
  messages_.clear();
}

void LoopLimiter::record_change(const Key& key, RunNumber run) {
  const std::scoped_lock lock(mutex_);
  Loop& loop = loops_[key];
  if (loop.run != run) loop = {.run = run, .length = loop.length + 1};
}

LoopLimiter::Wait LoopLimiter::wait_after(const Key& key, RunNumber last, Clock::time_point now) {
  const std::scoped_lock lock(mutex_);
  const auto found = loops_.find(key);
  if (found == loops_.end()) return {};
  Loop& loop = found->second;
  if (loop.run != last) {
    loops_.erase(found);
    return {};
  }
  if (loop.length < max_without_delay) return {};
  const bool is_new = !loop.next_start;
  if (!loop.next_start) {
    const int doublings = std::min(loop.length - max_without_delay, 16);
    loop.next_start =
        now + std::min(std::chrono::seconds(1U << static_cast<unsigned>(doublings)), longest_wait);
  }
  return {std::max(*loop.next_start - now, Clock::duration()), is_new};
}

void LoopLimiter::forget(const Key& key) {
  const std::scoped_lock lock(mutex_);
  loops_.erase(key);
}

std::shared_ptr<const Authorization> MovieState::authorization() const {
  const std::scoped_lock lock(mutex_);
  return authorization_;
}

std::vector<std::string> MovieState::set_authorization(Authorization authorization, Clock::time_point now) {
  const std::scoped_lock lock(mutex_);
  const auto before =
      std::exchange(authorization_, std::make_shared<const Authorization>(std::move(authorization)));
  std::erase_if(superseded_, [](const auto& one) { return one.expired(); });
  superseded_.emplace_back(before);

  const bool edited = !before || !is_same_spec(before->movie, authorization_->movie);
  if (edited) {
    forbidden_requests.clear();
    over_limit.clear();
    pruned_statuses.clear();
  }
  std::vector<std::string> kinds;
  for (const Entry& entry : authorization_->movie.entries) {
    std::string kind = entry.group_kind();
    if (edited || (authorization_->allows(kind, now) && !before->allows(kind, now)))
      kinds.push_back(std::move(kind));
  }
  return kinds;
}

bool MovieState::only_current_spec_in_use() const {
  const std::scoped_lock lock(mutex_);
  return std::ranges::all_of(superseded_, [&](const auto& one) {
    const auto in_use = one.lock();
    return !in_use || is_same_spec(in_use->movie, authorization_->movie);
  });
}

std::shared_ptr<MovieState> MovieStates::find(const Key& movie) const {
  const std::scoped_lock lock(mutex_);
  const auto found = states_.find(movie);
  return found == states_.end() ? nullptr : found->second;
}

std::shared_ptr<MovieState> MovieStates::get_or_create(const Key& movie) {
  const std::scoped_lock lock(mutex_);
  std::shared_ptr<MovieState>& state = states_[movie];
  if (!state) state = std::make_shared<MovieState>();
  return state;
}

void MovieStates::erase(const Key& movie) {
  const std::scoped_lock lock(mutex_);
  states_.erase(movie);
}

}  // namespace kuberik
