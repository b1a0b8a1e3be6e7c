#include "operator/state/concurrency_queue.hpp"

#include <algorithm>

namespace kuberik {

using davit::Key;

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
  // Skip the keys that were already notified. Enqueuing one again would cut short its backoff after a failed
  // reconcile.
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

}  // namespace kuberik
