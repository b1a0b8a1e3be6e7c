#pragma once

#include "cache/store.hpp"

#include <functional>
#include <map>
#include <mutex>
#include <string>
#include <utility>

namespace davit::bridge {

/// The changes that a trigger's mapper could not turn into keys, because a cache that it reads had not
/// synced. This class is thread-safe.
class DeferredChanges {
 public:
  /// Several changes to one object are merged, keeping the state before the first and after the last.
  void add(const cache::Change& change);

  /// Passes the changes to `map` again, and forgets those for which it returns true. It stops at the first
  /// that still fails, and starts after that one the next time.
  void retry(const std::function<bool(const cache::Change&)>& map);

 private:
  using Name = std::pair<std::string, std::string>;

  std::mutex mutex_;
  std::map<Name, cache::Change> changes_;
  Name last_tried_;
};

}  // namespace davit::bridge
