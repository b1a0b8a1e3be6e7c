#include "controller/failing_keys.hpp"

#include <davit/text.hpp>

#include <algorithm>
#include <utility>

namespace davit::controller {

bool FailingKeys::State::keeps_failing(os::Instant now) const {
  return is_terminal || (count >= persistent_count && now - since >= persistent_time);
}

void FailingKeys::note(const WorkQueue::Item& item, const Result& result, os::Instant now) {
  if (result.is_error()) return note_error(item.key, result, now);
  const auto found = keys_.find(item.key);
  // A conflict shows neither that the key fails nor that it has recovered.
  if (found == keys_.end() || result.kind == Result::Kind::Conflict) return;
  const bool may_await_own_retry = result.kind == Result::Kind::RequeueAfter &&
                                   result.delay <= longest_retry_ &&
                                   item.cause.kind != Cause::Kind::Requeue && !found->second.is_terminal;
  if (may_await_own_retry) {
    found->second.is_requeued = true;
  } else {
    keys_.erase(found);
  }
}

void FailingKeys::note_error(const Key& key, const Result& result, os::Instant now) {
  if (keys_.size() == most_keys && !keys_.contains(key)) return;
  State& state = keys_[key];
  if (state.count++ == 0) state.since = now;
  state.error = truncate(result.message, max_error_bytes);
  state.is_terminal = result.kind == Result::Kind::TerminalError;
  if (std::exchange(state.is_requeued, false)) state.retries_itself = true;
}

bool FailingKeys::take_warning(const Key& key, os::Instant now) {
  const auto found = keys_.find(key);
  if (found == keys_.end() || !found->second.keeps_failing(now) || now < found->second.next_warning)
    return false;
  if (now >= minute_ends_) {
    minute_ends_ = now + std::chrono::minutes(1);
    warnings_this_minute_ = 0;
  }
  if (warnings_this_minute_ == warnings_per_minute) return false;
  ++warnings_this_minute_;
  found->second.next_warning = now + warning_interval;
  return true;
}

FailingKeys::Listing FailingKeys::list(std::size_t limit, os::Instant now) const {
  using Entry = decltype(keys_)::value_type;
  std::vector<const Entry*> entries;
  for (const Entry& entry : keys_) {
    if (!entry.second.is_requeued || entry.second.retries_itself) entries.push_back(&entry);
  }
  std::ranges::sort(entries, {}, [&](const Entry* entry) {
    return std::pair(!entry->second.keeps_failing(now), entry->second.since);
  });

  Listing listing{.total = entries.size()};
  entries.resize(std::min(limit, entries.size()));
  for (const Entry* entry : entries) {
    const auto& [key, state] = *entry;
    listing.failures.push_back({key, state.error, state.since, state.count, state.keeps_failing(now)});
  }
  return listing;
}

}  // namespace davit::controller
