#pragma once

#include "sandbox/core/backoff.hpp"
#include "sandbox/core/pacing.hpp"

#include <cstdint>
#include <map>
#include <string>

namespace sandbox {

/// A step that failed.
struct Setback {
  std::string message;
  Retry retry;
  /// Nothing was written, so the step may also run before the retry is due.
  bool only_looked = false;
};

/// What one reconcile of a Sandbox leaves for the next. It only paces writes, so a restart may lose it.
struct Notes {
  std::int64_t generation = 0;
  /// By step.
  std::map<std::string, Setback> setbacks;
  Hold progress;
};

}  // namespace sandbox
