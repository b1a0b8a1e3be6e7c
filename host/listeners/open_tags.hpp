#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <mutex>
#include <string>
#include <string_view>

namespace davit::listeners {

/// Counts the requests that have not ended, by their tag. This class is thread-safe.
class OpenTags {
 public:
  using Counts = std::map<std::string, std::size_t, std::less<>>;

  /// Moves one request from one tag to another. The empty tag is not counted.
  void move(std::string_view from, const std::string& to) {
    if (from == to) return;
    const std::scoped_lock lock(mutex_);
    if (!to.empty()) ++counts_[to];
    if (const auto old = counts_.find(from); old != counts_.end() && --old->second == 0) counts_.erase(old);
  }

  [[nodiscard]] std::size_t count(std::string_view tag) const {
    const std::scoped_lock lock(mutex_);
    const auto found = counts_.find(tag);
    return found == counts_.end() ? 0 : found->second;
  }

  [[nodiscard]] Counts all() const {
    const std::scoped_lock lock(mutex_);
    return counts_;
  }

 private:
  mutable std::mutex mutex_;
  Counts counts_;
};

}  // namespace davit::listeners
