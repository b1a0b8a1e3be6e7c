#pragma once

#include <davit/key.hpp>

#include <map>
#include <mutex>

namespace davit {

/// What one reconcile of a key leaves for the next. A key is never reconciled twice at once, so its value
/// needs no lock of its own. A restart loses it.
template <class Value>
class PerKey {
 public:
  /// Made if absent. It lasts until the key is erased.
  Value& operator[](const Key& key) {
    const std::scoped_lock lock(mutex_);
    return values_[key];
  }

  void erase(const Key& key) {
    const std::scoped_lock lock(mutex_);
    values_.erase(key);
  }

 private:
  std::mutex mutex_;
  std::map<Key, Value> values_;
};

}  // namespace davit
