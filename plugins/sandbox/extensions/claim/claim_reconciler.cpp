#include "sandbox/extensions/claim/claim_reconciler.hpp"

#include "sandbox/core/names.hpp"
#include "sandbox/core/status.hpp"
#include "sandbox/core/tracing.hpp"
#include "sandbox/extensions/claim/claimed_sandbox.hpp"
#include "sandbox/extensions/template/network_policy.hpp"

#include <davit/error.hpp>
#include <davit/metadata.hpp>
#include <davit/text.hpp>

namespace sandbox {
namespace {

using davit::concat;
using davit::Context;
using davit::Object;
using namespace std::chrono_literals;

// While a claim waits, for 2 s at most, for a member to get its address.
constexpr Clock::duration address_poll = 20ms;
// A Sandbox that is in the way may come and go while the watch is down, and then no event tells of its end.
constexpr Clock::duration obstacle_poll = 5s;

bool is_warm(const Object& sandbox) {
  return sandbox.label(labels::launch_type) == "warm";
}

}  // namespace

davit::Result ClaimReconciler::reconcile(Context& ctx, const davit::Key& key) {
  const auto claim = ctx.get(caches_.claims, key);
  if (!claim || claim->deleting()) {
    notes_.erase(key);
    return davit::done();
  }
  Notes& notes = notes_[*claim];
  // A new spec may cure what was refused.
  if (std::exchange(notes.generation, claim->generation()) != claim->generation()) notes.refused = {};
  const std::string trace_context = trace(ctx, "ReconcileSandboxClaim", *claim);

  Context urgent = ctx.with_priority(priority::waiting_claim);
  Binder::Lookup found = binder_.look_up(ctx, *claim);
  Pass pass{urgent, *claim, notes, std::move(found.sandbox)};
  if (pass.sandbox) notes.doubt.reset();
  try {
    // At once, so that the spans of the claim and of its Sandbox are in one trace.
    if (!trace_context.empty()) {
      pass.claim = urgent.patch(
          *claim, {{"metadata", {{"annotations", {{annotations::trace_context, trace_context}}}}}});
    }
    return serve(pass, found.reason_to_wait);
  } catch (const davit::Error& error) {
    // The claim or its Sandbox was deleted meanwhile, and the watch is about to say so.
    if (error.is_not_found()) return davit::requeue_after(1s);
    throw;
  }
}

davit::Result ClaimReconciler::serve(Pass& pass, const std::optional<std::string>& reason_to_wait) {
  const auto expiry = claim_expiry(pass.claim.json(), json_of(pass.sandbox));
  if (expiry && *expiry <= davit::now()) {
    expire(pass);
    return pass.next.result();
  }
  if (expiry) pass.next.at(*expiry);
  if (reason_to_wait) {
    publish(pass, Trouble{reasons::sandbox_missing, *reason_to_wait});
    return pass.next.result();
  }

  std::optional<Trouble> trouble;
  std::string failure;
  try {
    if (pass.sandbox) {
      binder_.follow(pass.ctx, pass.claim, *pass.sandbox);
    } else if (const Clock::time_point now = Clock::now(); now < pass.notes.refused.at) {
      trouble = {reasons::error, pass.notes.refusal};
      pass.next.within(pass.notes.refused.at - now);
    } else if (!bind(pass)) {
      return davit::requeue_after(address_poll);
    }
  } catch (const Rejection& rejection) {
    trouble = {rejection.reason(), rejection.what()};
    if (rejection.reason() == reasons::error) pass.next.within(obstacle_poll);
  } catch (const davit::Error& error) {
    if (error.is_conflict() || error.is_not_found() || pass.ctx.cancelled()) throw;
    failure = error.what();
    trouble = {reasons::error, failure};
  }
  // While a write is in doubt, the status must not say that there is no Sandbox.
  if (pass.sandbox || !pass.notes.doubt) publish(pass, trouble);
  if (pass.sandbox) binder_.remove_extras(pass.ctx, pass.claim, *pass.sandbox);
  keep_books(pass);
  return pass.next.result(failure);
}

bool ClaimReconciler::bind(Pass& pass) {
  try {
    pass.sandbox = binder_.bind(pass.ctx, pass.claim, pass.notes.doubt);
  } catch (const davit::Error& error) {
    if (is_refusal(error)) {
      pass.notes.refusal = error.what();
      backoff_.schedule(pass.notes.refused, pass.claim.ns(), error);
    }
    throw;
  }
  if (!pass.sandbox) return false;
  pass.notes.refused = {};
  if (std::exchange(pass.notes.bound_uid, pass.sandbox->uid()) != pass.sandbox->uid()) {
    metrics_.bound(pass.ctx, pass.claim, *pass.sandbox);
    pass.notes.owes_event = settings_.events;
  }
  return true;
}

void ClaimReconciler::publish(Pass& pass, const std::optional<Trouble>& trouble) const {
  const bool was_ready = davit::is_condition_true(pass.claim["status"], "Ready") || pass.notes.first_ready ||
                         pass.claim["metadata"]["annotations"].contains(annotations::first_ready);
  pass.claim = pass.ctx.save_status(
      pass.claim, claim_status(pass.claim.json(), json_of(pass.sandbox), trouble, davit::now()));
  if (was_ready || !davit::is_condition_true(pass.claim["status"], "Ready")) return;
  pass.notes.first_ready = davit::now();
  metrics_.first_ready(pass.ctx, pass.claim, *pass.sandbox, pass.notes.first_seen);
}

void ClaimReconciler::expire(Pass& pass) const {
  const bool is_news = ready_reason(pass.claim["status"]) != claim_expired;
  // The deadline may follow from the end of the Sandbox's Pod, and a new Pod may be running by now.
  if (is_news && pass.sandbox && davit::is_condition_true((*pass.sandbox)["status"], "Finished"))
    pass.ctx.confirm(*pass.sandbox);
  // Conditional on the version, so that nothing is deleted if the deadline has just been lifted.
  publish(pass, Trouble{claim_expired, "The claim has expired"});
  if (is_news && settings_.events) pass.ctx.event(pass.claim, claim_expired, "The claim has expired");

  const Json& policy = pass.claim["spec"]["lifecycle"]["shutdownPolicy"];
  if (policy == "Delete" || policy == "DeleteForeground") {
    davit::Request removal = davit::Request::remove(pass.claim).if_unchanged(pass.claim);
    pass.ctx.send(policy == "Delete" ? removal : removal.in_foreground());
    return;
  }
  if (pass.sandbox && !pass.sandbox->deleting()) {
    // A status that already said so was not written again, and so proved nothing.
    if (!is_news) pass.ctx.confirm(pass.claim);
    pass.ctx.remove_if_unchanged(*pass.sandbox);
  }
  keep_books(pass);
}

// The annotations, the Event and what old releases left. Nobody waits for them, so they share one late turn.
void ClaimReconciler::keep_books(Pass& pass) const {
  Json changes;
  if (Json wanted = wanted_annotations(pass); !wanted.empty())
    changes.edit("metadata").set("annotations", std::move(wanted));
  if (pass.claim.label(annotations::sandbox_name))
    changes.edit("metadata").edit("labels").set(annotations::sandbox_name, nullptr);
  const auto policy = pass.ctx.get(caches_.policies, policy_key(pass.claim.key()));
  // The policy that an old release made for the claim goes only when its template's has taken over.
  const bool has_old_policy = policy && policy->is_owned_by(pass.claim) && !policy->deleting() &&
                              ready_reason(pass.claim["status"]) != policy_not_ready;
  if (changes.empty() && !has_old_policy && !pass.notes.owes_event) return pass.notes.bookkeeping.end();
  if (const auto hold = pass.notes.bookkeeping.remaining(pass.ctx)) return pass.next.within(*hold);

  Context later = pass.ctx.with_priority(priority::bookkeeping - priority::waiting_claim);
  if (std::exchange(pass.notes.owes_event, false) && pass.sandbox) {
    const bool warm = is_warm(*pass.sandbox);
    later.event(pass.claim, warm ? "SandboxAdopted" : "SandboxProvisioned",
                concat(warm ? "Adopted the warm Sandbox " : "Made the Sandbox ", pass.sandbox->name()));
  }
  if (has_old_policy) later.remove_if_unchanged(*policy);
  if (!changes.empty()) later.patch(pass.claim, std::move(changes));
  pass.notes.bookkeeping.end();
}

// As a merge patch.
Json ClaimReconciler::wanted_annotations(const Pass& pass) const {
  const Json& present = pass.claim["metadata"]["annotations"];
  Json wanted;
  if (settings_.annotate_first_observed && !present.contains(annotations::first_observed)) {
    wanted.set(annotations::first_observed, davit::format_micro_time(pass.notes.first_seen));
  }
  if (!present.contains(annotations::first_ready) &&
      (pass.notes.first_ready || davit::is_condition_true(pass.claim["status"], "Ready"))) {
    wanted.set(annotations::first_ready,
               pass.notes.first_ready ? davit::format_micro_time(*pass.notes.first_ready) : "unknown");
  }
  // An expired claim keeps the name as a record.
  const bool adopted = pass.sandbox && pass.sandbox->name() != pass.claim.name();
  const Json name = adopted ? Json(pass.sandbox->name()) : Json();
  const bool settled =
      !pass.sandbox && (ready_reason(pass.claim["status"]) == claim_expired || pass.notes.doubt);
  if (settled) return wanted;
  if (present[annotations::sandbox_name] != name) wanted.set(annotations::sandbox_name, name);
  const Json& binding = json_of(pass.sandbox)["metadata"]["annotations"][annotations::binding];
  if (present[annotations::binding] != binding) wanted.set(annotations::binding, binding);
  return wanted;
}

}  // namespace sandbox
