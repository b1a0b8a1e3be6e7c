#include "operator/state/production.hpp"

#include <algorithm>
#include <utility>

namespace kuberik {

using davit::Key;

namespace {

bool is_same_spec(const Movie& a, const Movie& b) {
  return a.uid == b.uid && a.generation == b.generation;
}

}  // namespace

bool Line::ask(const Key& key, const Vacancies& vacancies) {
  const std::scoped_lock lock(mutex_);
  if (tickets_.try_emplace(key, issued_).second) order_.emplace(issued_++, key);
  const std::vector<Key> next = first(vacancies);
  called_.erase(key);
  if (std::ranges::find(next, key) != next.end()) called_.insert(key);
  return called_.contains(key);
}

void Line::leave(const Key& key) {
  const std::scoped_lock lock(mutex_);
  if (const auto ticket = tickets_.extract(key)) order_.erase(ticket.mapped());
  called_.erase(key);
}

std::vector<Key> Line::call_next(const Vacancies& vacancies) {
  const std::scoped_lock lock(mutex_);
  std::vector<Key> next = first(vacancies);
  // Calling one that is at work would cut short its wait after a failure.
  std::erase_if(next, [&](const Key& key) { return called_.contains(key); });
  called_.insert(next.begin(), next.end());
  return next;
}

std::vector<Key> Line::first(const Vacancies& vacancies) const {
  const std::size_t count = order_.empty() ? 0 : vacancies();
  std::vector<Key> keys;
  for (const auto& [ticket, key] : order_) {
    if (keys.size() == count) break;
    keys.push_back(key);
  }
  return keys;
}

bool Notes::set(const Key& key, std::string text) {
  const std::scoped_lock lock(mutex_);
  return text.empty() ? texts_.erase(key) > 0 : texts_.insert_or_assign(key, std::move(text)).second;
}

std::string Notes::get(const Key& key) const {
  const std::scoped_lock lock(mutex_);
  const auto found = texts_.find(key);
  return found == texts_.end() ? std::string() : found->second;
}

std::string Notes::any() const {
  const std::scoped_lock lock(mutex_);
  return texts_.empty() ? std::string() : texts_.begin()->second;
}

void Notes::clear() {
  const std::scoped_lock lock(mutex_);
  texts_.clear();
}

void Loops::note_change(const Key& key, Run run) {
  const std::scoped_lock lock(mutex_);
  Streak& streak = streaks_[key];
  if (streak.run != run) streak = {.run = run, .length = streak.length + 1};
}

Loops::Wait Loops::wait_after(const Key& key, Run last, Clock::time_point now) {
  const std::scoped_lock lock(mutex_);
  const auto found = streaks_.find(key);
  if (found == streaks_.end()) return {};
  Streak& streak = found->second;
  if (streak.run != last) {
    streaks_.erase(found);
    return {};
  }
  if (streak.length < tolerated) return {};
  const bool is_new = !streak.next_start;
  if (!streak.next_start) {
    const int doublings = std::min(streak.length - tolerated, 16);
    streak.next_start =
        now + std::min(std::chrono::seconds(1U << static_cast<unsigned>(doublings)), longest_wait);
  }
  return {std::max(*streak.next_start - now, Clock::duration()), is_new};
}

void Loops::forget(const Key& key) {
  const std::scoped_lock lock(mutex_);
  streaks_.erase(key);
}

std::shared_ptr<const Remit> Production::remit() const {
  const std::scoped_lock lock(mutex_);
  return remit_;
}

std::vector<std::string> Production::publish(Remit remit, Clock::time_point now) {
  const std::scoped_lock lock(mutex_);
  const auto before = std::exchange(remit_, std::make_shared<const Remit>(std::move(remit)));
  std::erase_if(earlier_, [](const auto& one) { return one.expired(); });
  earlier_.emplace_back(before);

  const bool edited = !before || !is_same_spec(before->movie, remit_->movie);
  if (edited) {
    refusals.clear();
    over_limit.clear();
    dropped_reports.clear();
  }
  std::vector<std::string> kinds;
  for (const Entry& entry : remit_->movie.entries) {
    std::string kind = entry.group_kind();
    if (edited || (remit_->allows(kind, now) && !before->allows(kind, now))) kinds.push_back(std::move(kind));
  }
  return kinds;
}

bool Production::is_settled() const {
  const std::scoped_lock lock(mutex_);
  return std::ranges::all_of(earlier_, [&](const auto& one) {
    const auto in_use = one.lock();
    return !in_use || is_same_spec(in_use->movie, remit_->movie);
  });
}

std::shared_ptr<Production> Productions::find(const Key& movie) const {
  const std::scoped_lock lock(mutex_);
  const auto found = all_.find(movie);
  return found == all_.end() ? nullptr : found->second;
}

std::shared_ptr<Production> Productions::open(const Key& movie) {
  const std::scoped_lock lock(mutex_);
  std::shared_ptr<Production>& production = all_[movie];
  if (!production) production = std::make_shared<Production>();
  return production;
}

void Productions::close(const Key& movie) {
  const std::scoped_lock lock(mutex_);
  all_.erase(movie);
}

}  // namespace kuberik
