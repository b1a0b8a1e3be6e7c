#pragma once

#include "sandbox/core/annotation_warnings.hpp"
#include "sandbox/core/backoff.hpp"
#include "sandbox/core/requeue.hpp"
#include "sandbox/core/status_writer.hpp"
#include "sandbox/extensions/api/caches.hpp"
#include "sandbox/extensions/template/policy_checker.hpp"
#include "sandbox/extensions/warmpool/failure_finder.hpp"
#include "sandbox/extensions/warmpool/pool_cache.hpp"
#include "sandbox/extensions/warmpool/refill_lull.hpp"
#include "sandbox/extensions/warmpool/rolling_update.hpp"
#include "sandbox/extensions/warmpool/slow_start.hpp"

#include <davit/per_object.hpp>
#include <davit/write_debouncer.hpp>

#include <memory>
#include <optional>
#include <string>
#include <utility>

namespace sandbox {

struct PoolSettings {
  std::int64_t max_batch = 0;
  Clock::duration readiness_grace{};
  Clock::duration unschedulable_recheck{};
  bool evictable = true;
  Clock::duration refill_delay{};
  /// The maximum number of Sandboxes that a pool creates in a second. 0 means no limit.
  double refill_rate = 0;
  PoolLimits limits;
};

/// Reconciles SandboxWarmPools: keeps each at `spec.replicas`, and replaces Sandboxes that are stale, have
/// finished, or are not Ready for too long.
class PoolReconciler {
 public:
  PoolReconciler(const ExtensionCaches& caches, std::shared_ptr<PoolCache> pool_cache,
                 PolicyChecker policy_checker, const PoolSettings& settings)
      : caches_(caches),
        pool_cache_(std::move(pool_cache)),
        policy_checker_(std::move(policy_checker)),
        settings_(settings) {}

  davit::Result reconcile(davit::Context& ctx, const davit::Key& key);

 private:
  /// Why a pool is not filling. It is reported in a Warning Event.
  struct Problem {
    std::string_view reason;
    std::string message;
  };
  struct PoolState {
    /// The number of Sandboxes that the pool had after the last reconcile.
    std::int64_t size = 0;
    Clock::time_point refill_at;
    RefillLull lull;
    SlowStart creates;
    SlowStart deletes;
    /// The state of the `refill_rate` limiter. Each create moves this time forward, and it never passes the
    /// present.
    Clock::time_point rate_spent_until;
    FailureFinder::State failures;
    davit::WriteDebouncer status_debouncer;
    /// If the API server rejected the last create, these hold its retry, the error, and the generations of
    /// the pool and the template at the time.
    Retry rejected_retry;
    std::string rejection_message;
    std::string rejected_generations;
    /// The reason of the last Warning Event, and the time at which to record it again.
    std::string_view last_warning;
    Clock::time_point warn_again_at;
    AnnotationWarnings annotation_warnings;
  };
  struct PoolReconcile {
    davit::Context& ctx;
    const davit::Object& pool;
    PoolState& state;
    /// After this time, the reconcile leaves its remaining writes to the next one.
    Clock::time_point deadline;
    Requeue requeue;
    std::optional<davit::Object> sandbox_template;
    std::optional<RollingStep> rolling_step;
    std::optional<Problem> problem;
    bool confirmed = false;
  };

  void resize(PoolReconcile& run);
  bool can_create_sandboxes(PoolReconcile& run, const std::optional<TemplateRevision>& revision) const;
  void refill(PoolReconcile& run, const TemplateRevision& required_revision, std::int64_t missing);
  static void confirm_pool_and_template(PoolReconcile& run);
  bool adopt_orphans(PoolReconcile& run, const TemplateRevision& revision) const;
  void select_stale(PoolReconcile& run, const PoolCache::Candidates& candidates,
                    const TemplateRevision& required, std::vector<bool>& must_delete) const;
  std::int64_t rate_limit(PoolReconcile& run, std::int64_t wanted) const;
  static void record_problem_event(PoolReconcile& run);
  void update_status(PoolReconcile& run);

  const ExtensionCaches caches_;
  const std::shared_ptr<PoolCache> pool_cache_;
  const PolicyChecker policy_checker_;
  const PoolSettings settings_;
  Backoff backoff_;
  StatusWriter status_writer_{{"readyReplicas", "replicas", "selector"}};
  davit::PerObject<PoolState> states_;
};

}  // namespace sandbox
