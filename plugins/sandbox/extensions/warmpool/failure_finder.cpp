#include "sandbox/extensions/warmpool/failure_finder.hpp"

#include "sandbox/extensions/warmpool/slow_start.hpp"

#include <algorithm>
#include <utility>

namespace sandbox {
namespace {

constexpr Clock::duration next_batch_delay = std::chrono::milliseconds(100);

}  // namespace

std::vector<bool> FailureFinder::find(const std::vector<PooledSandbox>& sandboxes) {
  const Clock::time_point now = Clock::now();
  const Clock::time_point finished_due = state_.finished_backoff.due();
  bool has_finished = false;
  std::vector<bool> failed;
  failed.reserve(sandboxes.size());
  for (const PooledSandbox& pooled : sandboxes) {
    const SandboxSummary& summary = pooled.summary;
    const bool not_ready = !summary.ready && !summary.terminating;
    has_finished = has_finished || (not_ready && summary.finished);
    failed.push_back(not_ready && (summary.finished ? now >= finished_due : is_overdue(pooled)));
  }
  if (has_finished && now < finished_due) requeue_.within(finished_due - now);
  if (has_finished && now >= finished_due) state_.finished_backoff.record(now, times_.readiness_grace);

  const bool blocked = has_unschedulable_;
  if (blocked) requeue_.within(times_.unschedulable_recheck);
  if (std::exchange(state_.blocked, blocked) == blocked) return failed;
  if (blocked) {
    ctx_.warning_event(pool_, "WarmPoolNotProgressing",
                       "Some Sandboxes are past pools.readinessGrace, and their Pods are unschedulable");
  } else {
    ctx_.event(pool_, "WarmPoolProgressing", "The pool no longer has unschedulable Sandboxes");
  }
  return failed;
}

// Returns whether a Sandbox that is not Ready has had all its time. Otherwise requeues the pool for then.
bool FailureFinder::is_overdue(const PooledSandbox& pooled) {
  const davit::Time now = davit::now();
  const auto grace = std::chrono::ceil<davit::Time::duration>(times_.readiness_grace);
  if (const davit::Time deadline = pooled.summary.not_ready_since + grace; now < deadline) {
    requeue_.at(deadline);
    return false;
  }
  const auto keeps_it = [&](const davit::Object& pod) {
    // An unschedulable Sandbox is kept. A replacement would be unschedulable too, and would lose this Pod's
    // place in the scheduler's queue.
    if (is_unschedulable(pod.json())) {
      has_unschedulable_ = true;
      return true;
    }
    const auto deadline = pooled.summary.stopped ? std::nullopt : extended_deadline(pod.json(), grace, now);
    if (deadline) requeue_.at(*deadline);
    return deadline.has_value();
  };
  if (std::ranges::any_of(ctx_.owned_by(pods_, pooled.sandbox), keeps_it)) return false;
  // The Sandbox is about to be deleted, so the cached Pod is checked with the API server. One reconcile
  // checks only a batch of Pods.
  if (++overdue_ > SlowStart::max_batch) {
    requeue_.within(next_batch_delay);
    return false;
  }
  const auto pod = ctx_.fetch(davit::kinds::pod, pooled.sandbox.key());
  return !pod || !pod->is_owned_by(pooled.sandbox) || !keeps_it(*pod);
}

}  // namespace sandbox
