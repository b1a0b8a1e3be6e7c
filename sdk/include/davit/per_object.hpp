#pragma once

#include <davit/key.hpp>
#include <davit/object.hpp>

#include <map>
#include <mutex>
#include <string>

namespace davit {

/// State that one reconcile of an object leaves for the next. A key is never reconciled concurrently, so its
/// value needs no lock. The state is lost on a restart.
template <class Value>
class PerObject {
 public:
  /// Returns the object's value. It is created if it is absent, or if it was for an earlier object of the
  /// same name. It stays until `erase` is called, so call that when the object is gone.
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
