#pragma once

#include <cstddef>
#include <list>
#include <map>
#include <string>
#include <string_view>
#include <utility>

namespace davit::os {

/// A map that evicts its least recently used entry when it is full.
template <class Value>
class Lru {
 public:
  using Entries = std::list<std::pair<std::string, Value>>;

  explicit Lru(std::size_t capacity) : capacity_(capacity) {}

  /// Returns the entry for `key`, and creates it if it is absent. The reference is valid until the next call.
  Value& operator[](const std::string& key) {
    if (const auto found = index_.find(key); found != index_.end()) {
      entries_.splice(entries_.begin(), entries_, found->second);
    } else {
      if (entries_.size() == capacity_) {
        index_.erase(entries_.back().first);
        entries_.pop_back();
      }
      entries_.emplace_front(key, Value());
      index_.emplace(entries_.front().first, entries_.begin());
    }
    return entries_.front().second;
  }

  /// Returns the entries, the most recently used first.
  [[nodiscard]] const Entries& entries() const noexcept { return entries_; }

 private:
  std::size_t capacity_;
  Entries entries_;
  std::map<std::string_view, typename Entries::iterator> index_;
};

}  // namespace davit::os
