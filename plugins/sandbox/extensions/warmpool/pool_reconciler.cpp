#include "sandbox/extensions/warmpool/pool_reconciler.hpp"

#include "sandbox/core/names.hpp"
#include "sandbox/core/priority.hpp"
#include "sandbox/extensions/api/sandbox_template.hpp"

#include <davit/error.hpp>
#include <davit/metadata.hpp>
#include <davit/text.hpp>

#include <algorithm>
#include <utility>

namespace sandbox {
namespace {

using davit::concat;
using davit::Context;
using davit::Object;
using davit::Request;
using namespace std::chrono_literals;

// A create whose outcome is unknown may still appear in the cache. Its generated name is unknown, so it
// cannot be looked up, and the pool waits this long before it creates more.
constexpr Clock::duration delay_after_unknown_outcome = 10s;
// The API server keeps an Event for an hour, so a lasting problem is reported again at this interval.
constexpr Clock::duration warning_interval = 10min;
// A reconcile starts no further batch of writes after this long. It requeues the pool instead, behind the
// other pools that are waiting for a worker.
constexpr Clock::duration time_slice = 1s;
constexpr Clock::duration stale_cache_retry = 100ms;
constexpr std::string_view failed_create = "FailedCreate";

// Returns a name that no cached Sandbox has. A pool names its Sandboxes itself, and not by `generateName`
// alone, so that it can create them with their `pod-name` annotation.
std::string unused_name(const Context& ctx, davit::Cache sandboxes, const Object& pool) {
  davit::Key key = pool.key();
  do {
    key.name = random_sandbox_name(pool.name());
  } while (ctx.get(sandboxes, key));
  return key.name;
}

// The delete is conditional on the resourceVersion, so it never deletes a Sandbox that a claim has just
// adopted.
Request delete_request(const Object& pooled) {
  return Request::remove(pooled).if_unchanged(pooled);
}

// Deletes a new Sandbox and throws, if the pool would not count that Sandbox or would replace it at once.
// Otherwise the pool would create Sandboxes without end.
void check_created(Context& ctx, const Object& created, const Object& pool,
                   const TemplateRevision& required_revision) {
  if (is_in_pool(created, pool) && !required_revision.is_stale(SandboxSummary::of(created.json()))) return;
  ctx.remove_if_unchanged(created);
  throw davit::Error(davit::Code::Invalid,
                     "an admission webhook changed the owner, labels or annotations by which the pool "
                     "identifies its Sandboxes");
}

}  // namespace

davit::Result PoolReconciler::reconcile(Context& ctx, const davit::Key& key) {
  const auto pool = ctx.get(caches_.pools, key);
  if (!pool || pool->deleting()) {
    states_.erase(key);
    pool_cache_->remove_pool(key);
    return davit::done();
  }
  PoolState& state = states_[*pool];

  Context low_priority = ctx.with_priority(priority::refill);
  PoolReconcile run{low_priority, *pool, state, Clock::now() + time_slice};
  const ParsedAnnotation<RollingStep> step = rolling_step(pool->json());
  state.annotation_warnings.report(ctx, *pool, {step.problem});
  run.rolling_step = step.value;
  std::string failure;
  try {
    resize(run);
  } catch (const davit::Error& error) {
    // AlreadyExists means that the cache lacks a Sandbox, which may be one of this pool's.
    if (may_have_happened(error) || error.is_already_exists() || ctx.cancelled())
      state.refill_at = Clock::now() + delay_after_unknown_outcome;
    if (ctx.cancelled()) throw;
    // These errors mean that a Sandbox was claimed or deleted in the meantime, or that a cache is stale.
    if (error.is_conflict() || error.is_not_found()) {
      run.requeue.within(stale_cache_retry);
    } else {
      failure = error.what();
    }
  }
  record_problem_event(run);
  update_status(run);
  return run.requeue.result(failure);
}

void PoolReconciler::resize(PoolReconcile& run) {
  const Object& pool = run.pool;
  run.sandbox_template = run.ctx.get(caches_.templates, referenced(pool, "sandboxTemplateRef"));
  std::optional<TemplateRevision> required_revision;
  if (run.sandbox_template) {
    const TemplateRevision revision = pool_cache_->revision(pool, *run.sandbox_template);
    // The pool's size is not known until all its orphans are adopted.
    if (!adopt_orphans(run, revision)) return run.requeue.at_once();
    // A rolling update replaces stale Sandboxes under either `updateStrategy`.
    required_revision = run.rolling_step ? revision : revision.required_by(pool.json());
  }

  const bool can_create = can_create_sandboxes(run, required_revision);
  const TemplateRevision* const required = required_revision ? &*required_revision : nullptr;
  const std::int64_t replicas = pool["spec"]["replicas"].as_int(1);
  const PoolCache::Candidates candidates =
      pool_cache_->candidates(SandboxReader::of(run.ctx, caches_.sandboxes), pool, replicas, required);
  const std::vector<PooledSandbox>& sandboxes = candidates.sandboxes;
  if (const std::int64_t size = candidates.healthy + std::ssize(sandboxes);
      size < std::exchange(run.state.size, size)) {
    run.state.refill_at = std::max(run.state.refill_at, Clock::now() + settings_.refill_delay);
    run.state.lull.record_departure(Clock::now());
  }
  const auto failing =
      std::ranges::find_if(sandboxes, [](const PooledSandbox& one) { return !one.summary.error.empty(); });
  if (failing != sandboxes.end() && !run.problem)
    run.problem = {"MemberFailed", concat("Sandbox ", failing->sandbox.name(), ": ", failing->summary.error)};
  // While no replacement can be created, Sandboxes that are stale or not Ready are kept.
  std::vector<bool> must_delete(sandboxes.size());
  if (required && can_create) {
    const FailureFinder::Times times{settings_.readiness_grace, settings_.unschedulable_recheck};
    must_delete =
        FailureFinder(run.ctx, caches_.pods, pool, times, run.state.failures, run.requeue).find(sandboxes);
    select_stale(run, candidates, *required, must_delete);
  }
  const PoolPlan plan = plan_pool(summaries_of(sandboxes), must_delete, replicas - candidates.healthy);

  const std::size_t deletes = std::min(plan.to_delete.size(), static_cast<std::size_t>(settings_.max_batch));
  const auto to_delete = [&](std::size_t i) -> const Object& { return sandboxes[plan.to_delete[i]].sandbox; };
  if (deletes > 0) confirm_pool_and_template(run);
  // Each Sandbox is marked as changed, because the next reconcile may run before the watch events of these
  // deletes arrive.
  const std::size_t deleted = run.state.deletes.send(
      run.ctx, deletes, run.deadline, [&](std::size_t i) { return delete_request(to_delete(i)); },
      [&](std::size_t i, const std::optional<Object>&) {
        pool_cache_->mark_changed(pool.key(), to_delete(i).name());
      });
  if (deleted < plan.to_delete.size()) run.requeue.at_once();

  if (const auto wait = run.state.lull.remaining(candidates.healthy, replicas, Clock::now());
      wait && plan.missing > 0 && !run.ctx.is_plan()) {
    run.requeue.within(*wait);
  } else if (required_revision && can_create) {
    refill(run, *required_revision, plan.missing);
  }
}

bool PoolReconciler::can_create_sandboxes(PoolReconcile& run,
                                          const std::optional<TemplateRevision>& revision) const {
  if (!revision || !run.sandbox_template) {
    run.problem = {"TemplateNotFound", concat("there is no SandboxTemplate ",
                                              davit::quote(referenced(run.pool, "sandboxTemplateRef").name))};
    return false;
  }
  if (auto why = settings_.limits.violation(run.pool["spec"]["replicas"].as_int(1), *revision)) {
    run.problem = {"TooLarge", std::move(*why)};
    return false;
  }
  const auto policy_problem = policy_checker_.check_template(run.ctx, *run.sandbox_template);
  if (policy_problem && policy_problem->failed) run.problem = {policy_not_ready, policy_problem->message};
  return !policy_problem;
}

void PoolReconciler::refill(PoolReconcile& run, const TemplateRevision& required_revision,
                            std::int64_t missing) {
  PoolState& state = run.state;
  const Object& sandbox_template = run.sandbox_template.value();
  // A changed spec may fix a rejected write, so retry at once.
  const std::string generations =
      concat(run.pool.generation(), "/", sandbox_template.uid(), "/", sandbox_template.generation());
  if (std::exchange(state.rejected_generations, generations) != generations || missing == 0)
    state.rejected_retry = {};
  if (const Clock::time_point now = Clock::now(); now < state.rejected_retry.at) {
    run.problem = {failed_create, state.rejection_message};
    return run.requeue.within(state.rejected_retry.at - now);
  }
  // A plan does not wait for timers, so it shows the whole refill at once.
  const std::int64_t count =
      missing == 0 || run.ctx.is_plan() ? missing : rate_limit(run, std::min(missing, settings_.max_batch));
  if (count == 0) return;

  Json pooled = new_pooled_sandbox(run.pool.json(), sandbox_template.json(), settings_.evictable);
  const auto create = [&](std::size_t) {
    set_name_and_pod_name(pooled, unused_name(run.ctx, caches_.sandboxes, run.pool));
    return Request::create(pooled);
  };
  try {
    const std::size_t sent =
        state.creates.send(run.ctx, static_cast<std::size_t>(count), run.deadline, create,
                           [&](std::size_t, const std::optional<Object>& created) {
                             if (!created) return;
                             pool_cache_->mark_changed(run.pool.key(), created->name());
                             check_created(run.ctx, *created, run.pool, required_revision);
                           });
    state.size += static_cast<std::int64_t>(sent);
    if (std::cmp_less(sent, count)) run.requeue.at_once();
  } catch (const davit::Error& error) {
    if (is_stale_cache_error(error) || run.ctx.cancelled()) throw;
    state.rejection_message = error.what();
    backoff_.schedule(state.rejected_retry, run.pool.ns(), error);
    run.problem = {failed_create, state.rejection_message};
    throw;
  }
  state.rejected_retry = {};
}

// The choice of Sandboxes to delete rests on the cached pool and template, so both are confirmed with the API
// server before a delete.
void PoolReconciler::confirm_pool_and_template(PoolReconcile& run) {
  if (run.confirmed) return;
  run.ctx.confirm(run.pool);
  if (run.sandbox_template) run.ctx.confirm(*run.sandbox_template);
  run.confirmed = true;
}

// Returns false if the reconcile's time ran out with orphans left.
bool PoolReconciler::adopt_orphans(PoolReconcile& run, const TemplateRevision& revision) const {
  bool has_written = false;
  for (const Object& orphan :
       run.ctx.lookup(caches_.orphans, hash_key(run.pool.ns(), name_hash(run.pool.name())))) {
    if (orphan.deleting()) continue;
    if (std::exchange(has_written, true) && Clock::now() >= run.deadline) return false;
    SandboxSummary summary = SandboxSummary::of(orphan.json());
    // This Sandbox's spec has been edited, so the hash of the spec that it was created from no longer
    // describes it.
    if (orphan.generation() > 1) summary.spec_hash.clear();
    if (revision.is_stale(summary)) {
      confirm_pool_and_template(run);
      run.ctx.send(delete_request(orphan));
      continue;
    }
    Json adopted = orphan.json();
    adopted.edit("metadata").edit("ownerReferences").push(davit::controller_reference(run.pool.json()));
    run.ctx.save(orphan, adopted);
    pool_cache_->mark_changed(run.pool.key(), orphan.name());
  }
  return true;
}

// Marks in `must_delete` the stale Sandboxes to replace now, which are all of them unless the pool rolls.
void PoolReconciler::select_stale(PoolReconcile& run, const PoolCache::Candidates& candidates,
                                  const TemplateRevision& required, std::vector<bool>& must_delete) const {
  const std::vector<const SandboxSummary*> summaries = summaries_of(candidates.sandboxes);
  if (!run.rolling_step) {
    for (std::size_t i = 0; i < summaries.size(); ++i) {
      if (required.is_stale(*summaries[i])) must_delete[i] = true;
    }
    return;
  }
  const std::int64_t replicas = run.pool["spec"]["replicas"].as_int(1);
  const std::int64_t min_kept = replicas - run.rolling_step->of(replicas) - candidates.healthy;
  for (const std::size_t i : next_to_roll(summaries, must_delete, required, min_kept)) must_delete[i] = true;
  if (!run.problem && is_roll_stalled(summaries, required, settings_.readiness_grace, davit::now())) {
    run.problem = {"RollingUpdateStalled",
                   "Sandboxes of the current template do not become Ready, so the stale ones are kept"};
  }
}

// Returns how many of the `wanted` Sandboxes the refill delay and the refill rate allow to be created now.
std::int64_t PoolReconciler::rate_limit(PoolReconcile& run, std::int64_t wanted) const {
  const Clock::time_point now = Clock::now();
  if (now < run.state.refill_at) {
    run.requeue.within(run.state.refill_at - now);
    return 0;
  }
  if (settings_.refill_rate <= 0) return wanted;

  const std::chrono::duration<double> interval(1 / std::clamp(settings_.refill_rate, 1e-6, 1e6));
  const auto each = std::chrono::duration_cast<Clock::duration>(interval);
  Clock::time_point& rate_spent_until = run.state.rate_spent_until;
  // The burst is the number of creates that the rate allows in one second, and at least one.
  const Clock::time_point earliest = now - std::max<Clock::duration>(1s, each);
  if (rate_spent_until == Clock::time_point() || rate_spent_until < earliest) rate_spent_until = earliest;
  const std::int64_t allowed = std::min(wanted, (now - rate_spent_until) / each);
  rate_spent_until += allowed * each;
  if (allowed < wanted) run.requeue.within(rate_spent_until + each - now);
  return allowed;
}

// A pool's status has no conditions, so a Warning Event reports why the pool is not filling.
void PoolReconciler::record_problem_event(PoolReconcile& run) {
  const std::string_view earlier =
      std::exchange(run.state.last_warning, run.problem ? run.problem->reason : "");
  if (!run.problem) return;
  const Clock::time_point now = Clock::now();
  if (earlier != run.problem->reason || now >= run.state.warn_again_at) {
    run.ctx.warning_event(run.pool, run.problem->reason, run.problem->message);
    run.state.warn_again_at = now + warning_interval;
  }
  run.requeue.within(run.state.warn_again_at - now);
}

void PoolReconciler::update_status(PoolReconcile& run) {
  // Creating many Sandboxes takes time, and the pool may have been edited meanwhile. In that case the status
  // is not written, and the edit's watch event triggers another reconcile.
  const auto pool = run.ctx.get(caches_.pools, run.pool.key());
  if (!pool || pool->uid() != run.pool.uid() || pool->generation() != run.pool.generation()) return;

  const auto [replicas, ready] =
      pool_cache_->count_replicas(SandboxReader::of(run.ctx, caches_.sandboxes), *pool);
  const Json& current = (*pool)["status"];
  Json status = current;
  status.set("selector", concat(labels::warm_pool, "=", name_hash(pool->name())))
      .set("observedGeneration", pool->generation());
  const bool only_counts_differ = !status_writer_.needs_write(current, status);
  if (only_counts_differ && current["replicas"].as_int() == replicas &&
      current["readyReplicas"].as_int() == ready) {
    run.state.status_debouncer.reset();
  } else if (const auto wait =
                 only_counts_differ ? run.state.status_debouncer.remaining(run.ctx) : std::nullopt) {
    run.requeue.within(*wait);
  } else {
    status_writer_.write(run.ctx, *pool, status.set("replicas", replicas).set("readyReplicas", ready));
    run.state.status_debouncer.reset();
  }
}

}  // namespace sandbox
