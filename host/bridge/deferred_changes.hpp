#pragma once

#include "cache/store.hpp"

#include <functional>
#include <map>
#include <mutex>
#include <string>
#include <utility>

namespace davit::bridge {

/// The changes that a trigger's mapper could not turn into keys, because a cache that it reads had not
/// synced. Safe from any thread.
class DeferredChanges {
 public:
  /// Of several changes to one object, the state before the first and after the last are kept.
  void add(const cache::Change& change);

  /// Offers the changes to `map` again, and forgets those for which it returns true. It stops at the first
  /// that still fails, and begins after that one the next time.
  void retry(const std::function<bool(const cache::Change&)>& map);

 private:
  using Name = std::pair<std::string, std::string>;

  std::mutex mutex_;
  std::map<Name, cache::Change> changes_;
  Name last_tried_;
};

}  // namespace davit::bridge
