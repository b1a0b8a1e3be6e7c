#pragma once

#include <davit/time.hpp>

#include <map>
#include <string>
#include <string_view>

namespace pvcscaling {

/// Paces the events about one object: each when its cause begins, and then hourly while that lasts.
class Reminders {
 public:
  /// Notes that the cause holds in this pass, and returns whether to say so.
  bool is_due(std::string_view reason, davit::Time now) {
    const auto [entry, is_new] = raised_.try_emplace(std::string(reason), Raised{now});
    Raised& raised = entry->second;
    const bool due = is_new || now - raised.at >= std::chrono::hours(1);
    raised = {due ? now : raised.at, true};
    return due;
  }

  /// Forgets the causes that this pass did not meet.
  void end_pass() {
    std::erase_if(raised_, [](const auto& entry) { return !entry.second.holds; });
    for (auto& [reason, raised] : raised_) raised.holds = false;
  }

 private:
  struct Raised {
    davit::Time at;
    bool holds = true;
  };

  std::map<std::string, Raised> raised_;
};

}  // namespace pvcscaling
