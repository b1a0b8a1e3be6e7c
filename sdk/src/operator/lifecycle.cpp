#include "lifecycle.hpp"

#include "../plugin/boundary.hpp"
#include "child_metadata.hpp"
#include "reconciliation.hpp"

#include <davit/patch.hpp>

#include <algorithm>

namespace davit::detail {
namespace {

// What a reconcile waits for may not be watched.
constexpr std::chrono::minutes recheck_while_waiting{1};

struct Outcome {
  /// There is no new `Ready` after a conflict, which says nothing about the parent.
  std::optional<Condition> ready;
  /// This is null after a success, and after a `require` that failed.
  std::exception_ptr error;
  bool is_waiting = false;
};

Condition not_ready(std::string_view reason, std::string_view message) {
  return {"Ready", "False", std::string(reason), std::string(message)};
}

// Runs `step`, and turns what it throws into an outcome.
template <class Action>
Outcome attempt(std::string_view reason_for_errors, const Action& step) {
  try {
    return {step()};
  } catch (const NameTaken& error) {
    return {not_ready("NameTaken", error.what()), std::current_exception()};
  } catch (const ConditionError& error) {
    return {.ready = not_ready(error.reason(), error.what()), .is_waiting = true};
  } catch (const Error& error) {
    if (error.is_conflict() || error.code() == Code::Cancelled) return {.error = std::current_exception()};
    return {not_ready(reason_for_errors, error.what()), std::current_exception()};
  } catch (const std::exception& error) {
    return {not_ready(reason_for_errors, error.what()), std::current_exception()};
  }
}

std::string without_secrets(const Context& ctx, std::string_view message) {
  davit_str result{};
  check(ctx.raw(), tables().redaction[&davit_redaction_ext::redact](ctx.raw(), to_abi(message), &result));
  return std::string(from_abi(result));
}

// The API server leaves zero values out of the conditions of built-in kinds, so each reconcile would write
// them again.
void erase_unstored_fields(Json& condition, const Json& stored) {
  // Before Kubernetes 1.33 a Pod has no generation, and its conditions may not have this field at all.
  if (condition["observedGeneration"] == 0) condition.erase("observedGeneration");
  for (const char* const field : {"message", "reason"}) {
    if (!stored.is_null() && !stored.contains(field) && condition[field].as_string().empty())
      condition.erase(field);
  }
}

void add_condition(Json& status, const Condition& condition, const Reconciliation& run) {
  const auto known_part = run.state.type.known_part_of_status;
  // The rest of the status is left out, because it may not fit its type, and `Ready` must be able to say so.
  const Json before = known_part({{"conditions", status["conditions"]}});
  Json after = before;
  set_condition(after, condition, run.parent.generation(), now());
  for (Json& one : after.edit("conditions").edit_items()) {
    if (one["type"] == condition.type) erase_unstored_fields(one, find_condition(before, condition.type));
  }
  // The CRD's conditions may lack a standard field, and a strict write of that would be refused.
  status = with_edits(status, before, known_part(after));
}

// A change to the parent's spec or metadata must not lose a status, which may record an outside request.
void patch_status(Context& ctx, const Kind& kind, Object parent, const Json& changes) {
  constexpr int most_attempts = 3;
  for (int attempts = 1;; ++attempts) {
    const Json patch{{"metadata", {{"resourceVersion", parent.resource_version()}}}, {"status", changes}};
    try {
      ctx.send(Request::merge_patch(parent, patch).subresource("status").strict());
      return;
    } catch (const Error& error) {
      if (!error.is_conflict() || attempts == most_attempts) throw;
      std::optional<Object> newer = ctx.fetch(kind, parent.key());
      if (!newer || newer->uid() != parent.uid() || (*newer)["status"] != parent["status"]) throw;
      parent = std::move(*newer);
    }
  }
}

void write_status(Reconciliation& run, Json status, const std::optional<Condition>& ready) {
  const OperatorState& state = run.state;
  if (ready && state.keeps_ready && state.writes_conditions) run.conditions.push_back(*ready);
  for (Condition& condition : run.conditions) {
    condition.message = without_secrets(run.ctx, condition.message);
    add_condition(status, condition, run);
  }
  if (ready && state.keeps_ready && state.type.has_observed_generation)
    status.set("observedGeneration", run.parent.generation());

  const Json changes = merge_diff(run.parent["status"], status.is_null() ? Json::object() : status);
  if (!changes.empty()) patch_status(run.ctx, state.type.kind, run.parent, changes);
}

Result conclude(Reconciliation& run, Json status, const Outcome& outcome) {
  try {
    if (run.state.writes_status) write_status(run, std::move(status), outcome.ready);
  } catch (const Error& error) {
    if (error.is_not_found() && !run.ctx.fetch(run.state.type.kind, run.parent.key())) return done();
    // The reconcile's own error says more than that its status could not be written.
    if (!outcome.error) throw;
  }
  if (outcome.error) std::rethrow_exception(outcome.error);
  if (outcome.is_waiting) {
    if (!run.state.keeps_ready || !run.state.writes_conditions)
      run.ctx.warning_event(run.parent, outcome.ready->reason, outcome.ready->message);
    return requeue_after(run.requeue_delay.value_or(recheck_while_waiting));
  }
  return run.requeue_delay ? requeue_after(*run.requeue_delay) : done();
}

Result reconcile_children(Reconciliation& run) {
  Json status = run.parent["status"];
  bool is_complete = false;
  const Outcome outcome = attempt("ReconcileFailed", [&]() -> Condition {
    for (const Finalizer& finalizer : run.state.finalizers) {
      if (has_finalizer(run.parent.json(), finalizer.name)) continue;
      // The action could not be called for a parent that does not fit its type, which could then not be
      // deleted.
      run.state.type.check_fit(run.parent.json());
      run.parent = run.ctx.add_finalizer(run.parent, finalizer.name);
    }
    Children children(run);
    // Keeping a child may replace `run.parent`, so the reconcile gets a handle of its own.
    const Object parent = run.parent;
    run.state.reconcile(run.ctx, parent.json(), status, children);
    is_complete = !run.deferred_error;
    if (!run.keep_has_thrown) run.prune();
    if (run.deferred_error) std::rethrow_exception(run.deferred_error);
    return run.unready ? not_ready(run.unready->reason(), run.unready->what())
                       : Condition{"Ready", "True", "Reconciled", ""};
  });
  run.remember(is_complete);
  return conclude(run, std::move(status), outcome);
}

Result finalize(Reconciliation& run) {
  std::vector<const Finalizer*> pending;
  for (const Finalizer& finalizer : run.state.finalizers) {
    if (has_finalizer(run.parent.json(), finalizer.name)) pending.push_back(&finalizer);
  }
  const bool has_unowned_children = has_finalizer(run.parent.json(), children_finalizer(run.state.name));
  if (pending.empty() && !has_unowned_children) return done();

  const Outcome outcome = attempt("FinalizerFailed", [&]() -> std::optional<Condition> {
    // The cache may show a parent that is gone, and whose name and outside resources a new one has taken.
    run.ctx.confirm(run.parent);
    for (const Finalizer* const finalizer : pending) {
      finalizer->action(run.ctx, run.parent.json());
      run.parent = run.ctx.remove_finalizer(run.parent, finalizer->name);
    }
    if (has_unowned_children) run.release_unowned_children();
    return {};
  });
  if (!outcome.ready && !outcome.error) return done();
  if (outcome.ready && outcome.error)
    run.ctx.warning_event(run.parent, outcome.ready->reason, outcome.ready->message);
  return conclude(run, run.parent["status"], outcome);
}

Json without_ready(const Object& parent) {
  Json rest = parent.json();
  rest.edit("metadata").erase("resourceVersion");
  rest.edit("metadata").erase("managedFields");
  remove_condition(rest.edit("status"), "Ready");
  return rest;
}

}  // namespace

Result reconcile_parent(OperatorState& state, Context& ctx, const Key& key) {
  std::optional<Object> parent = ctx.get(state.parents, key);
  if (!parent || parent->deleting()) state.references.keep_only(key, {});
  if (!parent) {
    // Children are left alone. The garbage collector deletes those that were owned, and a restore from backup
    // may be about to bring the parent back.
    state.memory.erase(key);
    state.orphaning.erase(key);
    return done();
  }
  state.orphaning.observe(*parent);
  Reconciliation run(state, ctx, std::move(*parent));
  return run.parent.deleting() ? finalize(run) : reconcile_children(run);
}

bool changes_only_why_not_ready(const Object& before, const Object& after) {
  if (before.generation() != after.generation()) return false;
  const Json& was = find_condition(before["status"], "Ready");
  const Json& is = find_condition(after["status"], "Ready");
  return was["status"] == "False" && is["status"] == "False" && was != is &&
         without_ready(before) == without_ready(after);
}

void record_status(Json& status, Ref typed, const std::function<void()>& action) {
  const Json before = write(typed);
  const auto copy_changes = [&] { status = with_edits(status, before, write(typed)); };
  try {
    action();
  } catch (...) {
    copy_changes();
    throw;
  }
  copy_changes();
}

}  // namespace davit::detail
