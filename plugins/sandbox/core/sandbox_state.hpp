#pragma once

#include "sandbox/core/backoff.hpp"
#include "sandbox/core/requeue.hpp"

#include <davit/write_debouncer.hpp>

#include <cstdint>
#include <map>
#include <string>

namespace sandbox {

/// A step that failed.
struct StepFailure {
  std::string message;
  Retry retry;
  /// Nothing was written, so the step may also run before the retry is due.
  bool is_blocked = false;
};

/// What one reconcile of a Sandbox leaves for the next. It only paces writes, so a restart may lose it.
struct SandboxState {
  std::int64_t generation = 0;
  /// By step.
  std::map<std::string, StepFailure> failures;
  davit::WriteDebouncer status_debouncer;
};

}  // namespace sandbox
