#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>

namespace sandbox::router {

struct StringHash {
  using is_transparent = void;
  std::size_t operator()(std::string_view text) const noexcept { return std::hash<std::string_view>()(text); }
};

/// A hash map in which a `std::string_view` can be looked up without a copy.
template <class Value>
using StringMap = std::unordered_map<std::string, Value, StringHash, std::equal_to<>>;

/// A map of bounded size, which evicts the entries that have not been used lately. It takes no lock.
///
/// It has two generations. An entry that is used moves to the newer one. When that is full, or `age` is
/// called, the older generation is evicted and the newer one takes its place. A pointer or reference to a
/// value is valid until the next call.
template <class Value>
class RecentMap {
 public:
  /// The map holds at most twice this many entries.
  explicit RecentMap(std::size_t generation_size) : generation_size_(generation_size) {}

  /// Returns the value, or null.
  Value* find(std::string_view key) {
    if (const auto found = newer_.find(key); found != newer_.end()) return &found->second;
    const auto found = older_.find(key);
    if (found == older_.end()) return nullptr;
    auto node = older_.extract(found);
    make_room();
    return &newer_.insert(std::move(node)).position->second;
  }

  /// Returns the value, and creates it if it is absent.
  Value& operator[](std::string_view key) {
    if (Value* const found = find(key)) return *found;
    make_room();
    return newer_[std::string(key)];
  }

  void erase(const std::string& key) {
    newer_.erase(key);
    older_.erase(key);
  }

  /// Evicts the entries that have not been used since the previous call.
  void age() { older_ = std::exchange(newer_, {}); }

  void clear() {
    newer_.clear();
    older_.clear();
  }

  [[nodiscard]] std::size_t size() const noexcept { return newer_.size() + older_.size(); }

 private:
  void make_room() {
    if (newer_.size() >= generation_size_) age();
  }

  std::size_t generation_size_;
  StringMap<Value> newer_;
  StringMap<Value> older_;
};

}  // namespace sandbox::router
