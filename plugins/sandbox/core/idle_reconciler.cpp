#include "sandbox/core/idle_reconciler.hpp"

#include "sandbox/core/idle_policy.hpp"
#include "sandbox/core/names.hpp"

#include <davit/text.hpp>

namespace sandbox {
namespace {

// A `davit::Object` never has `managedFields`, so the Sandbox is read by its path.
Json fetch_with_managed_fields(davit::Context& ctx, const davit::Object& sandbox) {
  return Json::parse(ctx.fetch_path(davit::concat("/apis/", sandbox_kind.api_version, "/namespaces/",
                                                  sandbox.ns(), "/sandboxes/", sandbox.name())));
}

}  // namespace

IdleReconciler::IdleReconciler(davit::Setup& setup)
    : transitions_(setup.counter({.name = "davit_sandbox_idle_transitions_total",
                                  .help = "Sandboxes suspended for being idle, and resumed by activity.",
                                  .labels = {"transition"}})) {}

davit::Object IdleReconciler::remove_stale_marks(davit::Context& ctx, const davit::Object& sandbox) {
  const bool are_stale =
      may_have_stale_marks(sandbox.json()) && has_stale_marks(fetch_with_managed_fields(ctx, sandbox));
  return are_stale ? ctx.save(sandbox, without_marks(sandbox.json())) : sandbox;
}

davit::Object IdleReconciler::wake(davit::Context& ctx, const davit::Object& sandbox) const {
  const std::optional<Json> awake = awakened(sandbox.json(), davit::now());
  if (!awake) return sandbox;
  davit::Object saved = ctx.save(sandbox, *awake);
  if (is_asleep(sandbox.json())) ctx.record(transitions_, {"resume"});
  return saved;
}

std::optional<davit::Time> IdleReconciler::suspend_if_idle(
    davit::Context& ctx, const davit::Object& sandbox, std::optional<davit::Time>& postponed_until) const {
  std::optional<davit::Time> due = suspension_time(sandbox.json());
  if (!due || due >= postponed_until) postponed_until.reset();
  if (postponed_until) due = postponed_until;
  if (!due || davit::now() < *due) return due;

  // This read shows that the API server answers. A write that waited for a stalled one could arrive just
  // before the router's.
  ctx.confirm(sandbox);
  const davit::Time now = davit::now();
  postponed_until = postponement(sandbox.json(), *due, now);
  if (postponed_until) return postponed_until;
  ctx.save(sandbox, put_to_sleep(sandbox.json(), now));
  ctx.record(transitions_, {"suspend"});
  return std::nullopt;
}

}  // namespace sandbox
