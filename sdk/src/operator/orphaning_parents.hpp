#pragma once

#include <davit/metadata.hpp>
#include <davit/object.hpp>

#include <map>
#include <mutex>
#include <string>

namespace davit::detail {

/// Remembers which parents were deleted with the propagation policy Orphan. The only sign of that is the
/// finalizer `orphan`, which the garbage collector may remove before the next reconcile. This class is
/// thread-safe.
class OrphaningParents {
 public:
  /// Call this with each version of a parent that the host sees.
  void observe(const Object& parent) {
    if (!parent.deleting() || !has_finalizer(parent.json(), "orphan")) return;
    const std::scoped_lock lock(mutex_);
    uids_[parent.key()] = parent.uid();
  }

  [[nodiscard]] bool contains(const Object& parent) const {
    const std::scoped_lock lock(mutex_);
    const auto found = uids_.find(parent.key());
    return found != uids_.end() && found->second == parent.uid();
  }

  void erase(const Key& key) {
    const std::scoped_lock lock(mutex_);
    uids_.erase(key);
  }

 private:
  mutable std::mutex mutex_;
  std::map<Key, std::string> uids_;
};

}  // namespace davit::detail
