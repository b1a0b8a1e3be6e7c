#pragma once

#include <davit/time.hpp>

#include <map>
#include <string>
#include <string_view>

namespace pvcscaling {

/// Paces the events about one object: each when its cause begins, and then hourly while that lasts.
class EventThrottle {
 public:
  /// Notes that the cause holds in this pass, and returns whether to say so.
  bool is_due(std::string_view reason, davit::Time now) {
    const auto [item, is_new] = entries_.try_emplace(std::string(reason), Entry{now});
    Entry& entry = item->second;
    const bool due = is_new || now - entry.recorded_at >= std::chrono::hours(1);
    entry = {due ? now : entry.recorded_at, true};
    return due;
  }

  /// Forgets the causes that this pass did not meet.
  void end_poll() {
    std::erase_if(entries_, [](const auto& item) { return !item.second.is_active; });
    for (auto& [reason, entry] : entries_) entry.is_active = false;
  }

 private:
  struct Entry {
    davit::Time recorded_at;
    bool is_active = true;
  };

  std::map<std::string, Entry> entries_;
};

}  // namespace pvcscaling
