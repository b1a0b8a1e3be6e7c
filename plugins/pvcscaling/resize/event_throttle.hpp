#pragma once

#include <davit/time.hpp>

#include <map>
#include <string>
#include <string_view>

namespace pvcscaling {

/// Throttles the Events about one object. Each reason is recorded when its cause begins, and then hourly
/// while the cause lasts.
class EventThrottle {
 public:
  /// Marks the cause of `reason` as present in this poll, and returns whether to record an Event now.
  bool is_due(std::string_view reason, davit::Time now) {
    const auto [item, is_new] = entries_.try_emplace(std::string(reason), Entry{now});
    Entry& entry = item->second;
    const bool due = is_new || now - entry.recorded_at >= std::chrono::hours(1);
    entry = {due ? now : entry.recorded_at, true};
    return due;
  }

  /// Forgets the reasons that `is_due` was not called for since the previous call.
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
