#include "sandbox/core/sandbox_reconciler.hpp"

#include "sandbox/core/idle.hpp"
#include "sandbox/core/names.hpp"
#include "sandbox/core/pod_failure.hpp"
#include "sandbox/core/priority.hpp"
#include "sandbox/core/restore.hpp"
#include "sandbox/core/status.hpp"
#include "sandbox/core/tracing.hpp"

#include <davit/metadata.hpp>
#include <davit/patch.hpp>
#include <davit/requeue.hpp>
#include <davit/text.hpp>

#include <optional>
#include <vector>

namespace sandbox {
namespace {

using davit::Context;
using davit::Object;

// Returns a requeue for the earliest retry of a failed step. After a new failure the host retries sooner than
// that. That reconcile skips the step, and then requeues for this time.
Requeue requeue_for_failures(const SandboxState& state) {
  Requeue requeue;
  for (const auto& [step, failure] : state.failures) requeue.within(failure.retry.at - Clock::now());
  return requeue;
}

bool must_update_pod_name(const Object& sandbox, const ObservedState& observed,
                          const SandboxSettings& settings) {
  const Json& name = observed.pod["metadata"]["name"];
  const Json& annotated = sandbox["metadata"]["annotations"][annotations::pod_name];
  if (annotated == name) return false;
  if (name.is_null())
    return is_suspended(sandbox.json()) && observed.owned_pods == 0 && !observed.pod_unknown;
  // Clients take a missing annotation to mean the Sandbox's own name.
  return settings.annotate_pod_name || !annotated.is_null() || name != sandbox.name();
}

Object update_annotations(Context& ctx, const Object& sandbox, const ObservedState& observed,
                          const SandboxSettings& settings, const std::string& trace_context) {
  Json changes;
  if (must_update_pod_name(sandbox, observed, settings))
    changes.set(annotations::pod_name, observed.pod["metadata"]["name"]);
  if (observed.has_volumes) {
    const std::string own = identity(sandbox.json());
    if (davit::annotation(sandbox.json(), annotations::volumes_created) != own)
      changes.set(annotations::volumes_created, own);
  }
  if (!trace_context.empty()) changes.set(annotations::trace_context, trace_context);
  return changes.empty() ? sandbox : ctx.patch(sandbox, {{"metadata", {{"annotations", changes}}}});
}

// Records that the Pod has failed and when it is to be replaced. Returns the Sandbox as it now is.
Object record_pod_failure(Context& ctx, const Object& sandbox, const Json& pod) {
  const davit::Time now = davit::now();
  const auto failure = unrecorded_failure(sandbox.json(), pod, now);
  if (!failure) return sandbox;
  Json edited = sandbox.json();
  davit::annotate(edited, annotations::last_pod_failure, failure->to_string());
  Object saved = ctx.save(sandbox, edited);
  ctx.warning_event(
      sandbox, "ReplacingFailedPod",
      davit::concat("The Pod has failed (", pod["status"]["reason"].as_string("no reason given"),
                    "), and is replaced in ", davit::format_duration(failure->replace_at - now)));
  return saved;
}

std::vector<std::string> annotation_problems(const Json& sandbox) {
  return {idle_period(sandbox).problem, period_in(sandbox, annotations::delete_after_suspended).problem,
          last_activity(sandbox).problem, suspended_at(sandbox).problem, pod_failure_policy(sandbox).problem};
}

// Returns whether the Sandbox's reconciles depend only on itself and on its Pod, and this one left both as
// they should be.
bool depends_only_on_pod(const Object& sandbox, const ObservedState& observed) {
  const Json& spec = sandbox["spec"];
  return observed.pod_is_up_to_date && observed.error.empty() && spec["shutdownTime"].is_null() &&
         !idle_period(sandbox.json()).value && !pod_failure_policy(sandbox.json()).value &&
         spec["volumeClaimTemplates"].empty() && !spec["service"].as_bool() && !observed.has_service;
}

// Returns whether `annotated` differs from `sandbox` in nothing but its `pod-name` annotation. The patch has
// no precondition, so its reply can include another client's change.
bool has_only_pod_name_changed(const Object& sandbox, const Object& annotated) {
  if (annotated.raw() == sandbox.raw()) return true;
  const Json expected{{"annotations", {{annotations::pod_name, sandbox.name()}}},
                      {"resourceVersion", annotated.resource_version()}};
  return davit::merge_diff(sandbox["metadata"], annotated["metadata"]) == expected &&
         sandbox["status"] == annotated["status"];
}

// No client waits for a pooled Sandbox, so its writes have low priority. A client waits for a claimed Sandbox
// until it is Ready, and for one that its activity resumes.
std::int32_t priority_of(const Object& sandbox) {
  const auto owner = sandbox.owner();
  if (owner && owner->is(pool_kind)) return priority::refill;
  const bool has_client = (owner && owner->is(claim_kind)) || last_activity(sandbox.json()).value;
  const bool has_waiting_client = has_client && !davit::is_condition_true(sandbox["status"], "Ready");
  return has_waiting_client ? priority::waiting_claim : 0;
}

}  // namespace

davit::Result SandboxReconciler::reconcile(Context& ctx, const davit::Key& key) {
  const auto sandbox = ctx.get(shared_.caches.sandboxes, key);
  if (!sandbox || sandbox->deleting()) {
    states_.erase(key);
    return davit::done();
  }
  SandboxState& state = states_[*sandbox];
  // A changed spec may fix a rejected write, so retry at once.
  if (std::exchange(state.generation, sandbox->generation()) != sandbox->generation()) state.failures.clear();

  if (state.settled && is_unchanged(ctx, *sandbox, *state.settled)) {
    if (!state.status_debouncer.is_deferring()) {
      state.settled.reset();
      if (state.annotation_warnings.empty()) states_.erase(key);
      return davit::done();
    }
    if (const auto wait = state.status_debouncer.remaining(ctx)) return davit::requeue_after(*wait);
  }
  state.settled.reset();

  return davit::requeue_if_not_found([&] {
    Context prioritized = ctx.with_priority(priority_of(*sandbox));
    davit::Result result = sync_or_expire(prioritized, *sandbox, state);
    if (state.is_empty()) states_.erase(key);
    return result;
  });
}

bool SandboxReconciler::is_unchanged(const Context& ctx, const Object& sandbox,
                                     const SettledVersions& settled) const {
  if (sandbox.resource_version() != settled.sandbox) return false;
  const std::vector<Object> pods = ctx.owned_by(shared_.caches.pods, sandbox);
  return pods.size() == 1 && pods.front().resource_version() == settled.pod &&
         !ctx.get(shared_.caches.services, sandbox.key());
}

davit::Result SandboxReconciler::sync_or_expire(Context& ctx, const Object& cached, SandboxState& state) {
  const std::string trace_context = trace(ctx, "ReconcileSandbox", cached);
  state.annotation_warnings.report(ctx, cached, annotation_problems(cached.json()));
  const Object sandbox = IdleReconciler::remove_stale_marks(ctx, cached);
  const Expiry expiry = Expiry::of(sandbox.json(), davit::now());
  if (expiry.has_passed) return expire(ctx, sandbox, state, expiry);
  return sync(ctx, idle_.wake(ctx, sandbox), state, expiry, trace_context);
}

davit::Result SandboxReconciler::sync(Context& ctx, const Object& sandbox, SandboxState& state,
                                      const Expiry& expiry, const std::string& trace_context) {
  const davit::Time started = davit::now();
  ChildReconciler children(ctx, shared_, sandbox, state);
  ObservedState observed = children.reconcile();
  if (!observed.pod.is_null()) state.has_unreported_pod = true;
  if (observed.error.empty()) observed.error = expiry.error;

  Requeue requeue = requeue_for_failures(state);
  if (observed.foreign_pod) requeue.within(name_conflict_recheck);
  // Clients read the `pod-name` annotation as soon as they see Ready, so it is written before the status.
  const Object annotated = update_annotations(ctx, record_pod_failure(ctx, sandbox, observed.pod), observed,
                                              settings_, trace_context);
  // The patch returned a newer spec than the one that `observed` describes. The watch event for that spec
  // will trigger another reconcile.
  if (annotated.generation() != sandbox.generation()) return davit::done();

  const Json status = sandbox_status(sandbox.json(), observed, settings_.cluster_domain, davit::now());
  const bool can_defer = can_defer_status(annotated["status"], status) &&
                         status_writer_.needs_write(annotated["status"], status);
  Object latest = annotated;
  if (const auto wait = can_defer ? state.status_debouncer.remaining(ctx) : std::nullopt) {
    requeue.within(*wait);
  } else {
    latest = write_status(ctx, annotated, status);
    state.status_debouncer.reset();
    state.has_unreported_pod = false;
    if (const auto idle_at = idle_.suspend_if_idle(ctx, latest, state.suspension_postponed_until))
      requeue.at(*idle_at);
  }
  // The versions are kept only if another reconcile is sure to follow, which frees them.
  const bool will_run_again =
      state.status_debouncer.is_deferring() || latest.resource_version() != sandbox.resource_version();
  if (will_run_again && depends_only_on_pod(sandbox, observed) &&
      has_only_pod_name_changed(sandbox, annotated)) {
    state.settled = {std::string(latest.resource_version()),
                     std::string(observed.pod["metadata"]["resourceVersion"].as_string())};
  }
  if (expiry.time) requeue.at(*expiry.time);
  // A Pod that was already due has been deleted above, or the delete has failed and has a retry of its own.
  if (const auto due = replacement_time(latest.json(), observed.pod); due && *due > started) requeue.at(*due);
  return requeue.result(children.new_failure());
}

davit::Result SandboxReconciler::expire(Context& ctx, const Object& sandbox, SandboxState& state,
                                        const Expiry& expiry) {
  state.status_debouncer.reset();
  // This write is conditional on the resourceVersion, so nothing is deleted if `shutdownTime` has just been
  // postponed, or a sleeping Sandbox has just had activity.
  const Object expired = ctx.save_status(sandbox, expired_status(sandbox.json(), davit::now()));
  state.has_unreported_pod = false;

  ChildReconciler children(ctx, shared_, sandbox, state);
  children.shut_down(ready_reason(sandbox["status"]) == reasons::expired);
  if (expiry.deletes_sandbox && state.failures.empty()) {
    ctx.send(davit::Request::remove(expired).if_unchanged(expired));
  }
  return requeue_for_failures(state).result(children.new_failure());
}

Object SandboxReconciler::write_status(Context& ctx, const Object& sandbox, const Json& status) {
  Object written = status_writer_.write(ctx, sandbox, status);
  const std::string_view reason = ready_reason(status);
  // A pooled Sandbox gets no Event for an error, because its pool records one for all its Sandboxes.
  const bool needs_event = reason == reasons::multiple_pods ||
                           (reason == reasons::error && !davit::is_controlled_by(sandbox.json(), pool_kind));
  if (needs_event && reason != ready_reason(sandbox["status"]))
    ctx.warning_event(sandbox, reason, davit::find_condition(status, "Ready")["message"].as_string());
  return written;
}

}  // namespace sandbox
