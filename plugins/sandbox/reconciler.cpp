#include "reconciler.hpp"

#include "names.hpp"
#include "status.hpp"

#include <davit/error.hpp>
#include <davit/metadata.hpp>

#include <algorithm>
#include <optional>

namespace sandbox {
namespace {

using davit::Context;
using davit::Object;
using namespace std::chrono_literals;

// A Pod that starts within this time costs one status write instead of two.
constexpr Clock::duration progress_hold = 1s;
constexpr Clock::duration progress_hold_under_backlog = 15s;
// Timers run on the monotonic clock, and a shutdown time on the wall clock, which can be stepped.
constexpr std::chrono::microseconds longest_expiry_timer = 10min;

/// The earliest of the times at which a Sandbox needs another look.
class NextRun {
 public:
  explicit NextRun(const Notes& notes) {
    for (const auto& [step, setback] : notes.setbacks) within(setback.retry_at - Clock::now());
  }

  void within(Clock::duration delay) { delay_ = std::min(delay, delay_); }

  // A failure is returned so that the host counts and logs it. The run that follows finds the step set
  // back, and asks for the right time.
  [[nodiscard]] davit::Result result(const std::string& failure) const {
    if (!failure.empty()) return davit::failed(failure);
    return delay_ == Clock::duration::max() ? davit::done() : davit::requeue_after(delay_);
  }

 private:
  Clock::duration delay_ = Clock::duration::max();
};

Object annotate_pod_name(Context& ctx, const Object& sandbox, const Observation& seen) {
  const Json& current = sandbox["metadata"]["annotations"][annotations::pod_name];
  const Json& wanted = seen.pod["metadata"]["name"];
  const bool suspended_without_pod =
      is_suspended(sandbox.json()) && seen.owned_pods == 0 && !seen.pod_unknown;
  if (current == wanted || (wanted.is_null() && !suspended_without_pod)) return sandbox;
  return ctx.patch(sandbox, {{"metadata", {{"annotations", {{annotations::pod_name, wanted}}}}}});
}

// How much longer a report of mere progress may wait to be merged with the next.
std::optional<Clock::duration> hold_progress(const Context& ctx, Notes& notes) {
  const Clock::time_point now = Clock::now();
  if (!notes.held_since) notes.held_since = now;
  const Clock::duration limit = ctx.has_write_backlog() ? progress_hold_under_backlog : progress_hold;
  const Clock::duration left = *notes.held_since + limit - now;
  return left > 0s ? std::optional(std::min(left, progress_hold)) : std::nullopt;
}

void write_status(Context& ctx, const Object& sandbox, const Json& status) {
  ctx.save_status(sandbox, status);
  if (ready_reason(status) == reasons::multiple_pods &&
      ready_reason(sandbox["status"]) != reasons::multiple_pods) {
    ctx.warning_event(sandbox, reasons::multiple_pods,
                      davit::find_condition(status, "Ready")["message"].as_string());
  }
}

}  // namespace

davit::Result Reconciler::reconcile(Context& ctx, const davit::Key& key) {
  const auto sandbox = ctx.get(caches_.sandboxes, key);
  if (!sandbox || sandbox->deleting()) {
    notes_.erase(key);
    return davit::done();
  }
  Notes& notes = notes_[key];
  if (notes.uid != sandbox->uid()) notes = {.uid = std::string(sandbox->uid())};
  // A new spec may cure what was refused.
  if (std::exchange(notes.generation, sandbox->generation()) != sandbox->generation()) notes.setbacks.clear();

  try {
    davit::Result result = run(ctx, *sandbox, notes);
    if (notes.setbacks.empty() && !notes.held_since) notes_.erase(key);
    return result;
  } catch (const davit::Error& error) {
    // The Sandbox or a child was deleted meanwhile, and the watch is about to say so.
    if (error.is_not_found()) return davit::requeue_after(1s);
    throw;
  }
}

davit::Result Reconciler::run(Context& ctx, const Object& sandbox, Notes& notes) const {
  std::optional<davit::Time> shutdown;
  std::string unreadable;
  try {
    shutdown = shutdown_time(sandbox.json());
  } catch (const davit::Error& error) {
    unreadable = error.what();
  }
  if (shutdown && *shutdown <= davit::now()) return expire(ctx, sandbox, notes);

  Children children(ctx, caches_, sandbox, notes);
  Observation seen = children.converge();
  if (seen.error.empty()) seen.error = unreadable;

  NextRun next(notes);
  if (seen.foreign_pod) next.within(obstacle_recheck);
  // Clients read the annotation as soon as they see Ready, so it goes first.
  const Object annotated = annotate_pod_name(ctx, sandbox, seen);
  // That write returns the newest spec, which `seen` does not describe. Its event brings us back.
  if (annotated.generation() != sandbox.generation()) return davit::done();

  const Json status = live_status(sandbox.json(), seen, cluster_domain_, davit::now());
  const bool can_wait = status != annotated["status"] && is_mere_progress(annotated["status"], status);
  if (const auto hold = can_wait ? hold_progress(ctx, notes) : std::nullopt) {
    next.within(*hold);
  } else {
    write_status(ctx, annotated, status);
    notes.held_since.reset();
  }
  if (shutdown) next.within(std::clamp(*shutdown - davit::now(), 0us, longest_expiry_timer));
  return next.result(children.fresh_failure());
}

davit::Result Reconciler::expire(Context& ctx, const Object& sandbox, Notes& notes) const {
  notes.held_since.reset();
  // Conditional on the version, so that nothing is deleted if the time has just been postponed.
  const Object expired = ctx.save_status(sandbox, expired_status(sandbox.json(), davit::now()));

  Children children(ctx, caches_, sandbox, notes);
  children.shut_down(ready_reason(sandbox["status"]) == reasons::expired);
  if (sandbox["spec"]["shutdownPolicy"] == "Delete" && notes.setbacks.empty()) {
    ctx.send(davit::Request::remove(expired).if_unchanged(expired));
  }
  return NextRun(notes).result(children.fresh_failure());
}

}  // namespace sandbox
