#pragma once

#include <davit/key.hpp>
#include <davit/object.hpp>

#include <map>
#include <mutex>
#include <string>

namespace davit {

/// What one reconcile of an object leaves for the next. A key is never reconciled twice at once, so its value
/// needs no lock of its own. A restart loses it.
template <class Value>
class PerObject {
 public:
  /// Made if absent, and made anew for a later object of the same name. It lasts until the key is erased.
  Value& operator[](const Object& object) {
    const std::scoped_lock lock(mutex_);
    Entry& entry = entries_[object.key()];
    if (entry.uid != object.uid()) entry = {std::string(object.uid()), Value()};
    return entry.value;
  }

  void erase(const Key& key) {
    const std::scoped_lock lock(mutex_);
    entries_.erase(key);
  }

 private:
  struct Entry {
    std::string uid;
    Value value;
  };

  std::mutex mutex_;
  std::map<Key, Entry> entries_;
};

}  // namespace davit
