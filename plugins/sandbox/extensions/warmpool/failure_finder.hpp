#pragma once

#include "sandbox/core/requeue.hpp"
#include "sandbox/extensions/warmpool/pool_cache.hpp"
#include "sandbox/extensions/warmpool/replacement.hpp"

#include <davit/context.hpp>

#include <cstddef>
#include <vector>

namespace sandbox {

/// Finds the Sandboxes of one pool that must be replaced because they have finished, or have not been Ready
/// for too long. Each reconcile of the pool uses a new one.
class FailureFinder {
 public:
  struct Times {
    Clock::duration readiness_grace{};
    Clock::duration unschedulable_recheck{};
  };
  /// The state that is kept between reconciles of the pool.
  struct State {
    ReplacementBackoff finished_backoff;
    /// Whether the last reconcile kept a Sandbox because its Pod is unschedulable.
    bool blocked = false;
  };

  FailureFinder(davit::Context& ctx, davit::Cache pods, const davit::Object& pool, const Times& times,
                State& state, Requeue& requeue)
      : ctx_(ctx), pods_(pods), pool_(pool), times_(times), state_(state), requeue_(requeue) {}

  /// Returns for each Sandbox whether it must be replaced now. Requeues the pool for those that may have to
  /// be replaced later.
  std::vector<bool> find(const std::vector<PooledSandbox>& sandboxes);

 private:
  bool is_overdue(const PooledSandbox& pooled);

  davit::Context& ctx_;
  const davit::Cache pods_;
  const davit::Object& pool_;
  const Times times_;
  State& state_;
  Requeue& requeue_;
  bool has_unschedulable_ = false;
  /// How many Sandboxes the cache has shown to be past their grace period.
  std::size_t overdue_ = 0;
};

}  // namespace sandbox
