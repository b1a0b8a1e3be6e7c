#pragma once

#include "nodeagent/node/settings.hpp"

#include <algorithm>
#include <chrono>
#include <string>

namespace nodeagent {

/// Says that a sync cannot finish yet. The sync ends, and is repeated after `retry_after`, so a newer config
/// is never kept waiting.
struct Wait {
  /// The message of an Event. If it is empty, there is no Event.
  std::string message;
  std::chrono::nanoseconds retry_after{};
  bool is_warning = false;
};

/// Returns how often the agent looks at something that it waits for and does not watch.
inline std::chrono::nanoseconds poll_interval(const Settings& settings) {
  return std::min<std::chrono::nanoseconds>(std::chrono::seconds(5), settings.agent.sync_period);
}

}  // namespace nodeagent
