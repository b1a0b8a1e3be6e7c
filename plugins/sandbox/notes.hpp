#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <optional>
#include <string>

namespace sandbox {

using Clock = std::chrono::steady_clock;

/// A step that failed.
struct Setback {
  std::string message;
  Clock::time_point retry_at;
  /// Nothing was written, so the step may also run before that.
  bool only_looked = false;
  int failures = 0;
};

/// What one reconcile of a Sandbox leaves for the next. It only paces writes, so a restart may lose it.
struct Notes {
  std::string uid;
  std::int64_t generation = 0;
  /// By step.
  std::map<std::string, Setback> setbacks;
  /// Since when a report of progress has been held back.
  std::optional<Clock::time_point> held_since;
};

}  // namespace sandbox
