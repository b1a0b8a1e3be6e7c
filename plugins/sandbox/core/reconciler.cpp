#include "sandbox/core/reconciler.hpp"

#include "sandbox/core/names.hpp"
#include "sandbox/core/restore.hpp"
#include "sandbox/core/status.hpp"
#include "sandbox/core/tracing.hpp"

#include <davit/error.hpp>
#include <davit/metadata.hpp>

#include <optional>

namespace sandbox {
namespace {

using davit::Context;
using davit::Object;
using namespace std::chrono_literals;

// The run that follows a failure finds its step set back, and asks for the right time.
NextRun after_setbacks(const Notes& notes) {
  NextRun next;
  for (const auto& [step, setback] : notes.setbacks) next.within(setback.retry.at - Clock::now());
  return next;
}

Object annotate(Context& ctx, const Object& sandbox, const Observation& seen,
                const std::string& trace_context) {
  const Json& name = seen.pod["metadata"]["name"];
  const bool suspended_without_pod =
      is_suspended(sandbox.json()) && seen.owned_pods == 0 && !seen.pod_unknown;
  Json changes;
  if (sandbox["metadata"]["annotations"][annotations::pod_name] != name &&
      (!name.is_null() || suspended_without_pod)) {
    changes.set(annotations::pod_name, name);
  }
  if (seen.has_volumes) {
    const std::string own = identity(sandbox.json());
    if (davit::annotation(sandbox.json(), annotations::volumes_created) != own)
      changes.set(annotations::volumes_created, own);
  }
  if (!trace_context.empty()) changes.set(annotations::trace_context, trace_context);
  return changes.empty() ? sandbox : ctx.patch(sandbox, {{"metadata", {{"annotations", changes}}}});
}

// Nobody waits for a pool's member. A client waits for a claim's Sandbox until it is Ready.
std::int32_t priority_of(const Object& sandbox) {
  const auto owner = sandbox.owner();
  if (owner && owner->is(pool_kind)) return priority::refill;
  const bool awaited =
      owner && owner->is(claim_kind) && !davit::is_condition_true(sandbox["status"], "Ready");
  return awaited ? priority::waiting_claim : 0;
}

void write_status(Context& ctx, const Object& sandbox, const Json& status) {
  ctx.save_status(sandbox, status);
  const std::string_view reason = ready_reason(status);
  // A pool sends one Event for all its members that fail.
  const bool is_trouble = reason == reasons::multiple_pods ||
                          (reason == reasons::error && !davit::is_controlled_by(sandbox.json(), pool_kind));
  if (is_trouble && reason != ready_reason(sandbox["status"]))
    ctx.warning_event(sandbox, reason, davit::find_condition(status, "Ready")["message"].as_string());
}

}  // namespace

davit::Result Reconciler::reconcile(Context& ctx, const davit::Key& key) {
  const auto sandbox = ctx.get(shared_.caches.sandboxes, key);
  if (!sandbox || sandbox->deleting()) {
    notes_.erase(key);
    return davit::done();
  }
  Notes& notes = notes_[*sandbox];
  // A new spec may cure what was refused.
  if (std::exchange(notes.generation, sandbox->generation()) != sandbox->generation()) notes.setbacks.clear();

  try {
    Context ranked = ctx.with_priority(priority_of(*sandbox));
    davit::Result result = run(ranked, *sandbox, notes);
    if (notes.setbacks.empty() && !notes.progress.is_holding()) notes_.erase(key);
    return result;
  } catch (const davit::Error& error) {
    // The Sandbox or a child was deleted meanwhile, and the watch is about to say so.
    if (error.is_not_found()) return davit::requeue_after(1s);
    throw;
  }
}

davit::Result Reconciler::run(Context& ctx, const Object& sandbox, Notes& notes) {
  const std::string trace_context = trace(ctx, "ReconcileSandbox", sandbox);
  std::optional<davit::Time> shutdown;
  std::string unreadable;
  try {
    shutdown = shutdown_time(sandbox.json());
  } catch (const davit::Error& error) {
    unreadable = error.what();
  }
  if (shutdown && *shutdown <= davit::now()) return expire(ctx, sandbox, notes);

  Children children(ctx, shared_, sandbox, notes);
  Observation seen = children.converge();
  if (seen.error.empty()) seen.error = unreadable;

  NextRun next = after_setbacks(notes);
  if (seen.foreign_pod) next.within(obstacle_recheck);
  // Clients read the annotation as soon as they see Ready, so it goes first.
  const Object annotated = annotate(ctx, sandbox, seen, trace_context);
  // That write returns the newest spec, which `seen` does not describe. Its event brings us back.
  if (annotated.generation() != sandbox.generation()) return davit::done();

  const Json status = live_status(sandbox.json(), seen, cluster_domain_, davit::now());
  const bool can_wait = status != annotated["status"] && is_mere_progress(annotated["status"], status);
  if (const auto hold = can_wait ? notes.progress.remaining(ctx) : std::nullopt) {
    next.within(*hold);
  } else {
    write_status(ctx, annotated, status);
    notes.progress.end();
  }
  if (shutdown) next.at(*shutdown);
  return next.result(children.fresh_failure());
}

davit::Result Reconciler::expire(Context& ctx, const Object& sandbox, Notes& notes) {
  notes.progress.end();
  // Conditional on the version, so that nothing is deleted if the time has just been postponed.
  const Object expired = ctx.save_status(sandbox, expired_status(sandbox.json(), davit::now()));

  Children children(ctx, shared_, sandbox, notes);
  children.shut_down(ready_reason(sandbox["status"]) == reasons::expired);
  if (sandbox["spec"]["shutdownPolicy"] == "Delete" && notes.setbacks.empty()) {
    ctx.send(davit::Request::remove(expired).if_unchanged(expired));
  }
  return after_setbacks(notes).result(children.fresh_failure());
}

}  // namespace sandbox
