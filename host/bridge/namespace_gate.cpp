#include "bridge/namespace_gate.hpp"

#include <davit/text.hpp>

#include <algorithm>
#include <iterator>

namespace davit::bridge {

void NamespaceGate::close_until_synced(const cache::MultiNamespaceCache::Informers& informers,
                                       os::Instant since) {
  const std::scoped_lock lock(mutex_);
  for (const auto& informer : informers) closed_[informer->spec().ns].awaited[informer] = since;
  any_closed_ = !closed_.empty();
}

std::optional<std::string> NamespaceGate::defer_if_closed(const Key& key) {
  if (!any_closed_) return std::nullopt;
  const std::scoped_lock lock(mutex_);
  const auto found = closed_.find(key.ns);
  if (found == closed_.end()) return std::nullopt;
  found->second.deferred.insert(key);
  cache::Informer& awaited = *found->second.awaited.begin()->first;
  return concat("waiting for ", awaited.health().is_forbidden() ? "RBAC permission to list " : "a list of ",
                awaited.spec().kind, " in namespace ", key.ns);
}

std::vector<Key> NamespaceGate::open_synced() {
  std::vector<Key> keys;
  const std::scoped_lock lock(mutex_);
  for (auto& [ns, closed] : closed_) {
    std::erase_if(closed.awaited, [](const auto& entry) { return entry.first->synced(entry.second); });
    if (closed.awaited.empty()) std::ranges::copy(closed.deferred, std::back_inserter(keys));
  }
  std::erase_if(closed_, [](const auto& entry) { return entry.second.awaited.empty(); });
  any_closed_ = !closed_.empty();
  return keys;
}

void NamespaceGate::forget(const std::string& ns) {
  const std::scoped_lock lock(mutex_);
  closed_.erase(ns);
  any_closed_ = !closed_.empty();
}

void NamespaceGate::clear() {
  const std::scoped_lock lock(mutex_);
  closed_.clear();
  any_closed_ = false;
}

}  // namespace davit::bridge
