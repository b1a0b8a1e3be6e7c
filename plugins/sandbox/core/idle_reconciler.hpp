#pragma once

#include <davit/context.hpp>
#include <davit/setup.hpp>
#include <davit/time.hpp>

#include <optional>

namespace sandbox {

/// Makes the writes that idle_policy.hpp decides on. Each is conditional on the Sandbox's resourceVersion, so
/// it throws a conflict if the cached Sandbox is stale, or if activity is recorded at the same moment.
class IdleReconciler {
 public:
  explicit IdleReconciler(davit::Setup& setup);

  /// Removes the marks of a sleeping Sandbox that someone has since resumed and suspended again. Returns the
  /// Sandbox as it now is. Call this before the status is written, because the status shows which changes
  /// have not been checked yet.
  static davit::Object remove_stale_marks(davit::Context& ctx, const davit::Object& sandbox);

  /// Applies `awakened`, and returns the Sandbox as it now is.
  davit::Object wake(davit::Context& ctx, const davit::Object& sandbox) const;

  /// Suspends the Sandbox if it has been idle for its period. Otherwise returns when that will be, if ever.
  /// The caller keeps `postponed_until` from one reconcile to the next.
  std::optional<davit::Time> suspend_if_idle(davit::Context& ctx, const davit::Object& sandbox,
                                             std::optional<davit::Time>& postponed_until) const;

 private:
  davit::Metric transitions_;
};

}  // namespace sandbox
