#pragma once

#include "sandbox/core/annotation_warnings.hpp"
#include "sandbox/core/backoff.hpp"
#include "sandbox/core/requeue.hpp"

#include <davit/time.hpp>
#include <davit/write_debouncer.hpp>

#include <cstdint>
#include <map>
#include <optional>
#include <string>

namespace sandbox {

/// The last failure of one step of `ChildReconciler`.
struct StepFailure {
  std::string message;
  Retry retry;
  /// Whether another object blocked the step. A blocked step sends no write, so it may run again before its
  /// retry is due.
  bool is_blocked = false;
};

/// The resourceVersions of a Sandbox and its Pod, at which a reconcile has found nothing more to do than a
/// status write that it deferred.
struct SettledVersions {
  std::string sandbox;
  std::string pod;
};

/// The in-memory state that is kept between reconciles of one Sandbox. It only affects the timing of writes
/// and the checks against a stale cache, so it is safe to lose in a restart, which lists the caches again.
struct SandboxState {
  [[nodiscard]] bool is_empty() const {
    return failures.empty() && !status_debouncer.is_deferring() && !has_unreported_pod && !settled &&
           annotation_warnings.empty() && !suspension_postponed_until;
  }

  std::int64_t generation = 0;
  /// The keys are the names of steps.
  std::map<std::string, StepFailure> failures;
  davit::WriteDebouncer status_debouncer;
  /// Whether the Sandbox has had a Pod since its status was last up to date.
  bool has_unreported_pod = false;
  /// This lets the reconciles that the plugin's own writes trigger return without parsing anything.
  std::optional<SettledVersions> settled;
  AnnotationWarnings annotation_warnings;
  /// See `postponement` in idle_policy.hpp.
  std::optional<davit::Time> suspension_postponed_until;
};

}  // namespace sandbox
