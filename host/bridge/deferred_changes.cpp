#include "bridge/deferred_changes.hpp"

namespace davit::bridge {

void DeferredChanges::add(const cache::Change& change) {
  const json::Object& object = change.after ? *change.after : *change.before;
  const std::scoped_lock lock(mutex_);
  const auto [entry, is_first] = changes_.try_emplace(Name(object.ns(), object.name()), change);
  if (is_first) return;
  cache::Change& merged = entry->second;
  if (!merged.before) merged.before = change.before;
  merged.after = change.after;
}

void DeferredChanges::retry(const std::function<bool(const cache::Change&)>& map) {
  std::unique_lock lock(mutex_);
  while (!changes_.empty()) {
    const auto next = changes_.upper_bound(last_tried_);
    auto entry = changes_.extract(next == changes_.end() ? changes_.begin() : next);
    last_tried_ = entry.key();
    lock.unlock();
    const bool mapped = map(entry.mapped());
    lock.lock();
    if (mapped) continue;
    // A later change to the object may have been deferred meanwhile.
    const auto put_back = changes_.insert(std::move(entry));
    if (!put_back.inserted && put_back.node.mapped().before)
      put_back.position->second.before = put_back.node.mapped().before;
    return;
  }
}

}  // namespace davit::bridge
