#include "sandbox/extensions/claim/claim_reconciler.hpp"

#include "sandbox/core/idle_policy.hpp"
#include "sandbox/core/names.hpp"
#include "sandbox/core/priority.hpp"
#include "sandbox/core/status.hpp"
#include "sandbox/core/tracing.hpp"
#include "sandbox/extensions/api/inherited_annotations.hpp"
#include "sandbox/extensions/claim/claimed_sandbox.hpp"
#include "sandbox/extensions/template/network_policy.hpp"

#include <davit/error.hpp>
#include <davit/metadata.hpp>
#include <davit/names.hpp>
#include <davit/patch.hpp>
#include <davit/requeue.hpp>
#include <davit/text.hpp>

namespace sandbox {
namespace {

using davit::concat;
using davit::Context;
using namespace std::chrono_literals;

// How often a claim is reconciled while it waits, for at most 2 s, for a pooled Sandbox to get an IP.
constexpr Clock::duration ip_poll = 20ms;
// How often a claim with a name conflict is reconciled. If the conflicting Sandbox is created and deleted
// while the watch is down, no event reports its deletion.
constexpr Clock::duration name_conflict_poll = 5s;

}  // namespace

davit::Result ClaimReconciler::reconcile(Context& ctx, const davit::Key& key) {
  const auto claim = ctx.get(caches_.claims, key);
  if (!claim || claim->deleting()) {
    states_.erase(key);
    return davit::done();
  }
  ClaimState& state = states_[*claim];
  // A changed spec may fix a rejected write, so retry at once.
  if (std::exchange(state.generation, claim->generation()) != claim->generation()) state.rejected_retry = {};
  const std::string trace_context = trace(ctx, "ReconcileSandboxClaim", *claim);
  state.annotation_warnings.report(ctx, *claim, claim_annotation_problems(claim->json()));

  Context high_priority = ctx.with_priority(priority::waiting_claim);
  Binder::Lookup found = binder_.look_up(ctx, *claim);
  ClaimReconcile run{high_priority, *claim, state, std::move(found.sandbox)};
  if (run.sandbox) state.pending.reset();
  return davit::requeue_if_not_found([&] {
    // This annotation is not deferred, so that the spans of the claim and of its Sandbox are in one trace.
    if (!trace_context.empty()) {
      run.claim = high_priority.patch(
          *claim, {{"metadata", {{"annotations", {{annotations::trace_context, trace_context}}}}}});
    }
    return sync(run, found.reason_to_wait);
  });
}

davit::Result ClaimReconciler::sync(ClaimReconcile& run, const std::optional<std::string>& reason_to_wait) {
  inherit_idle_expiry(run);
  const auto expiry = claim_expiry(run.claim.json(), json_of(run.sandbox));
  if (expiry && *expiry <= davit::now()) {
    expire(run);
    return run.requeue.result();
  }
  if (expiry) run.requeue.at(*expiry);
  if (reason_to_wait) {
    update_status(run, NotReadyReason{reasons::sandbox_missing, *reason_to_wait});
    return run.requeue.result();
  }

  std::optional<NotReadyReason> not_ready;
  std::string failure;
  try {
    if (run.sandbox) {
      binder_.sync_metadata(run.ctx, run.claim, *run.sandbox);
    } else if (const Clock::time_point now = Clock::now(); now < run.state.rejected_retry.at) {
      not_ready = {reasons::error, run.state.rejection_message};
      run.requeue.within(run.state.rejected_retry.at - now);
    } else if (!bind(run)) {
      return davit::requeue_after(ip_poll);
    }
  } catch (const davit::ConditionError& error) {
    not_ready = {error.reason(), error.what()};
    if (error.reason() == reasons::error) run.requeue.within(name_conflict_poll);
  } catch (const davit::Error& error) {
    if (error.is_conflict() || error.is_not_found() || run.ctx.cancelled()) throw;
    failure = error.what();
    not_ready = {reasons::error, failure};
  }
  // While a bind is pending, the status must not report that the claim has no Sandbox.
  if (run.sandbox || !run.state.pending) update_status(run, not_ready);
  if (run.sandbox) binder_.delete_extra_sandboxes(run.ctx, run.claim, *run.sandbox);
  write_deferred_metadata(run);
  return run.requeue.result(failure);
}

bool ClaimReconciler::bind(ClaimReconcile& run) {
  try {
    run.sandbox = binder_.bind(run.ctx, run.claim, run.state.pending);
  } catch (const davit::Error& error) {
    if (is_rejected(error)) {
      run.state.rejection_message = error.what();
      backoff_.schedule(run.state.rejected_retry, run.claim.ns(), error);
    }
    throw;
  }
  if (!run.sandbox) return false;
  run.state.rejected_retry = {};
  if (std::exchange(run.state.bound_uid, run.sandbox->uid()) != run.sandbox->uid()) {
    metrics_.bound(run.ctx, run.claim, *run.sandbox);
    run.state.event_pending = settings_.events;
  }
  return true;
}

void ClaimReconciler::update_status(ClaimReconcile& run, const std::optional<NotReadyReason>& not_ready) {
  const Json status = claim_status(run.claim.json(), json_of(run.sandbox), not_ready, davit::now());
  const bool ready = davit::is_condition_true(status, "Ready");
  if (ready && status_writer_.needs_write(run.claim["status"], status)) annotate_before_ready(run);
  run.claim = status_writer_.write(run.ctx, run.claim, status);
  if (ready && std::exchange(run.state.metrics_pending, false))
    metrics_.first_ready(run.ctx, run.claim, *run.sandbox, run.state.first_seen);
}

// Clients read a claim's annotations as soon as they see Ready, so those are written before such a status.
void ClaimReconciler::annotate_before_ready(ClaimReconcile& run) const {
  const bool was_ready = davit::is_condition_true(run.claim["status"], "Ready") || run.state.first_ready ||
                         run.claim["metadata"]["annotations"].contains(annotations::first_ready);
  if (!was_ready) {
    run.state.first_ready = davit::now();
    run.state.metrics_pending = true;
  }
  Json wanted = wanted_annotations(run);
  if (wanted.empty()) return;
  const Json changes{{"metadata", {{"annotations", std::move(wanted)}}}};
  try {
    // This write is conditional on the resourceVersion, because the status was computed from the cached
    // claim.
    run.claim = run.ctx.save(run.claim, davit::apply_merge_patch(run.claim.json(), changes));
  } catch (const davit::Error& error) {
    // An admission policy that forbids the annotations must not keep the claim from becoming Ready. The
    // deferred write tries again, and reports the error.
    if (!is_rejected(error)) throw;
  }
}

// Sets the claim's `shutdownTime` if its Sandbox has expired under `davit/delete-after-suspended`. The claim
// then stays expired when the Sandbox is gone. The Sandbox's expired status comes first because no activity
// resumes the Sandbox after that, so a request that has been let through never loses its Sandbox.
void ClaimReconciler::inherit_idle_expiry(ClaimReconcile& run) {
  if (!run.sandbox || run.sandbox->deleting()) return;
  const Json& sandbox = run.sandbox->json();
  if (!has_expired(sandbox) || !is_asleep(sandbox)) return;
  const davit::Time now = davit::now();
  if (const auto own = claim_expiry(run.claim.json(), sandbox); own && *own <= now) return;

  // The period on the Sandbox is a copy, and the claim or the template may have a longer one by now. So the
  // template and the Sandbox are read from the API server, and the write is conditional on the claim's
  // resourceVersion.
  const davit::Key key{std::string(run.claim.ns()),
                       std::string(davit::annotation(sandbox, annotations::template_name))};
  const auto sandbox_template =
      davit::is_dns_subdomain(key.name) ? run.ctx.fetch(template_kind, key) : std::nullopt;
  const auto expiry =
      idle_expiry(with_inherited_annotations(sandbox, run.claim.json(), json_of(sandbox_template), now));
  if (!expiry || now < *expiry) return;
  run.ctx.confirm(*run.sandbox);
  Json expired = run.claim.json();
  expired.edit("spec").edit("lifecycle").set("shutdownTime", davit::format_time(*expiry));
  run.claim = run.ctx.save(run.claim, expired);
}

void ClaimReconciler::expire(ClaimReconcile& run) {
  const bool just_expired = ready_reason(run.claim["status"]) != claim_expired;
  // The deadline may come from `ttlSecondsAfterFinished` and a stale Sandbox, which may have a new Pod by
  // now.
  if (just_expired && run.sandbox && davit::is_condition_true((*run.sandbox)["status"], "Finished"))
    run.ctx.confirm(*run.sandbox);
  // This write is conditional on the resourceVersion, so nothing is deleted if the deadline has just been
  // removed.
  update_status(run, NotReadyReason{claim_expired, "The claim has expired"});
  if (just_expired && settings_.events) run.ctx.event(run.claim, claim_expired, "The claim has expired");

  const Json& policy = run.claim["spec"]["lifecycle"]["shutdownPolicy"];
  if (policy == "Delete" || policy == "DeleteForeground") {
    davit::Request removal = davit::Request::remove(run.claim).if_unchanged(run.claim);
    run.ctx.send(policy == "Delete" ? removal : removal.in_foreground());
    return;
  }
  if (run.sandbox && !run.sandbox->deleting()) {
    // The status already said ClaimExpired, so no write above has proved that the cached claim is current.
    if (!just_expired) run.ctx.confirm(run.claim);
    run.ctx.remove_if_unchanged(*run.sandbox);
  }
  write_deferred_metadata(run);
}

// Writes the claim's Event and any annotations that it still lacks, and removes the legacy label and
// NetworkPolicy. No client waits for these, so they are delayed and sent at low priority.
void ClaimReconciler::write_deferred_metadata(ClaimReconcile& run) const {
  Json changes;
  if (Json wanted = wanted_annotations(run); !wanted.empty())
    changes.edit("metadata").set("annotations", std::move(wanted));
  if (run.claim.label(annotations::sandbox_name))
    changes.edit("metadata").edit("labels").set(annotations::sandbox_name, nullptr);
  const auto policy = run.ctx.get(caches_.policies, policy_key(run.claim.key()));
  // Old releases of agent-sandbox created a NetworkPolicy for each claim. It is deleted only once the
  // template's NetworkPolicy is in place.
  const bool has_old_policy = policy && policy->is_owned_by(run.claim) && !policy->deleting() &&
                              ready_reason(run.claim["status"]) != policy_not_ready;
  if (changes.empty() && !has_old_policy && !run.state.event_pending)
    return run.state.metadata_debouncer.reset();
  if (const auto wait = run.state.metadata_debouncer.remaining(run.ctx)) return run.requeue.within(*wait);

  Context low_priority = run.ctx.with_priority(priority::deferred_metadata - priority::waiting_claim);
  if (std::exchange(run.state.event_pending, false) && run.sandbox) {
    const bool warm = launch_type_of(*run.sandbox) == "warm";
    low_priority.event(
        run.claim, warm ? "SandboxAdopted" : "SandboxProvisioned",
        concat(warm ? "Adopted the warm Sandbox " : "Created the Sandbox ", run.sandbox->name()));
  }
  if (has_old_policy) low_priority.remove_if_unchanged(*policy);
  if (!changes.empty()) low_priority.patch(run.claim, std::move(changes));
  run.state.metadata_debouncer.reset();
}

// Returns the changes that the claim's annotations need, as a merge patch.
Json ClaimReconciler::wanted_annotations(const ClaimReconcile& run) const {
  const Json& present = run.claim["metadata"]["annotations"];
  Json wanted;
  if (settings_.annotate_first_observed && !present.contains(annotations::first_observed)) {
    wanted.set(annotations::first_observed, davit::format_micro_time(run.state.first_seen));
  }
  if (!present.contains(annotations::first_ready) &&
      (run.state.first_ready || davit::is_condition_true(run.claim["status"], "Ready"))) {
    wanted.set(annotations::first_ready,
               run.state.first_ready ? davit::format_micro_time(*run.state.first_ready) : "unknown");
  }
  // The `sandbox-name` annotation names an adopted Sandbox. An expired claim keeps it as a record.
  const bool adopted = run.sandbox && run.sandbox->name() != run.claim.name();
  const Json name = adopted ? Json(run.sandbox->name()) : Json();
  const bool keep_annotations =
      !run.sandbox && (ready_reason(run.claim["status"]) == claim_expired || run.state.pending);
  if (keep_annotations) return wanted;
  if (present[annotations::sandbox_name] != name) wanted.set(annotations::sandbox_name, name);
  const Json& binding = json_of(run.sandbox)["metadata"]["annotations"][annotations::binding];
  if (present[annotations::binding] != binding) wanted.set(annotations::binding, binding);
  return wanted;
}

}  // namespace sandbox
