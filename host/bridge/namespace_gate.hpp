#pragma once

#include "cache/multi_namespace_cache.hpp"

#include <davit/key.hpp>

#include <atomic>
#include <map>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <vector>

namespace davit::bridge {

/// Keeps a controller from reconciling in the namespaces whose caches could not sync when it started or they
/// joined, until those have synced. This class is thread-safe.
class NamespaceGate {
 public:
  /// Closes the namespace of each informer until it has a list that began at `since` or later.
  void close_until_synced(const cache::MultiNamespaceCache::Informers& informers, os::Instant since);

  /// If the key's namespace is closed, remembers the key and returns the reason.
  [[nodiscard]] std::optional<std::string> defer_if_closed(const Key& key);

  /// Opens the namespaces that have synced, and returns their deferred keys.
  [[nodiscard]] std::vector<Key> open_synced();

  /// Forgets a namespace and its deferred keys, and releases its informers.
  void forget(const std::string& ns);
  /// Forgets every namespace, and releases the informers.
  void clear();

 private:
  struct Closed {
    /// Each informer that is waited for, with the earliest list that counts.
    std::map<std::shared_ptr<cache::Informer>, os::Instant> awaited;
    std::set<Key> deferred;
  };

  // This lets a reconcile pass without a lock, as it nearly always does.
  std::atomic<bool> any_closed_ = false;
  std::mutex mutex_;
  std::map<std::string, Closed, std::less<>> closed_;
};

}  // namespace davit::bridge
