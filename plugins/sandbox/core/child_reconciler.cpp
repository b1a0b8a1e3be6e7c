#include "sandbox/core/child_reconciler.hpp"

#include "sandbox/core/names.hpp"
#include "sandbox/core/pod.hpp"
#include "sandbox/core/pod_failure.hpp"
#include "sandbox/core/restore.hpp"
#include "sandbox/core/service.hpp"

#include <davit/error.hpp>
#include <davit/metadata.hpp>
#include <davit/names.hpp>
#include <davit/patch.hpp>
#include <davit/text.hpp>

#include <algorithm>
#include <stdexcept>
#include <utility>

namespace sandbox {
namespace {

using davit::concat;
using davit::Object;
using namespace std::chrono_literals;

// How often to recheck a blocked step when a watch event will report that it is unblocked.
constexpr Clock::duration watched_recheck = 1min;

/// Thrown when another object blocks a step, such as an object that has the name of one of the Sandbox's
/// children.
class StepBlocked : public std::runtime_error {
 public:
  explicit StepBlocked(const std::string& message, Clock::duration recheck = name_conflict_recheck)
      : std::runtime_error(message), recheck_(recheck) {}
  [[nodiscard]] Clock::duration recheck() const noexcept { return recheck_; }

 private:
  Clock::duration recheck_;
};

// After a restart `state` is empty. The status does not distinguish a blocked step from a rejected write, so
// any ReconcilerError then counts as blocked.
bool may_be_blocked(const Object& sandbox, const SandboxState& state) {
  if (state.failures.empty()) return ready_reason(sandbox["status"]) == reasons::error;
  return std::ranges::any_of(state.failures, [](const auto& failure) { return failure.second.is_blocked; });
}

bool reports_pod_terminated(const Object& sandbox) {
  return davit::find_condition(sandbox["status"], "Suspended")["reason"] == reasons::pod_terminated;
}

// Returns whether the Sandbox has had a Pod since it was created or resumed. The `pod-name` annotation alone
// does not tell: a setting omits it, and a pooled Sandbox is created with it.
bool has_had_pod(const Object& sandbox, const SandboxState& state) {
  if (state.has_unreported_pod) return true;
  if (sandbox["status"].contains("selector") && !reports_pod_terminated(sandbox)) return true;
  return sandbox["metadata"]["annotations"].contains(annotations::pod_name) &&
         !davit::is_controlled_by(sandbox.json(), pool_kind);
}

std::string step_name(const davit::Kind& kind, std::string_view name) {
  return concat(kind.name, " ", davit::quote(name));
}

}  // namespace

ChildReconciler::ChildReconciler(davit::Context& ctx, SharedState& shared, const Object& sandbox,
                                 SandboxState& state)
    : ctx_(ctx),
      pods_{davit::kinds::pod, shared.caches.pods},
      services_{davit::kinds::service, shared.caches.services},
      pvcs_{davit::kinds::persistent_volume_claim, shared.caches.pvcs},
      shared_(shared),
      sandbox_(sandbox),
      state_(state),
      was_failing_(!state.failures.empty() || ready_reason(sandbox["status"]) == reasons::error),
      was_blocked_(may_be_blocked(sandbox, state)),
      had_pod_(has_had_pod(sandbox, state)) {}

ObservedState ChildReconciler::reconcile() {
  const std::vector<Object> owned = ctx_.owned_by(pods_.cache, sandbox_);
  observed_.owned_pods = owned.size();
  const auto service = ctx_.get(services_.cache, sandbox_.key());
  observed_.has_service = service && service->is_owned_by(sandbox_);

  const bool pvcs_exist = reconcile_pvcs();
  if (owned.size() <= 1) {
    const auto pod = owned.empty() ? std::nullopt : std::optional(owned.front());
    observed_pod_ = pod;
    if (is_suspended(sandbox_.json())) {
      reconcile_suspended_pod(pod);
    } else {
      reconcile_running_pod(pod, pvcs_exist);
    }
    reconcile_service();
  }
  drop_obsolete_failures();
  observed_.pod = json_of(observed_pod_);
  return std::move(observed_);
}

void ChildReconciler::shut_down(bool already_expired) {
  sandbox_is_current_ = !already_expired;
  const bool ask_api_server = !already_expired || was_failing_;
  run_step("deleting the Pod", [&] {
    std::vector<Object> pods = ctx_.owned_by(pods_.cache, sandbox_);
    if (pods.empty() && ask_api_server) {
      if (auto pod = pod_by_name(true); pod && pod->is_owned_by(sandbox_)) pods.push_back(std::move(*pod));
    }
    for (const Object& pod : pods) remove(pod);
  });
  run_step("deleting the Service", [&] {
    const auto service = find(services_, sandbox_.name(), ask_api_server);
    if (service && service->is_owned_by(sandbox_)) remove(*service);
  });
  drop_obsolete_failures();
}

bool ChildReconciler::reconcile_pvcs() {
  std::vector<Json> wanted;
  bool all_exist = run_step("spec.volumeClaimTemplates", [&] { wanted = desired_pvcs(sandbox_.json()); });
  const bool restored = awaits_volumes(sandbox_.json());
  for (const Json& desired : wanted) {
    const std::string_view name = desired["metadata"]["name"].as_string();
    all_exist &= run_step(step_name(pvcs_.kind, name), [&] {
      const auto pvc = find(pvcs_, name, was_blocked_);
      if (!pvc && restored) {
        throw StepBlocked(concat("waiting for the PVC to be restored; to create an empty one, remove the "
                                 "Sandbox's annotation ",
                                 annotations::volumes_created),
                          watched_recheck);
      }
      adopt_and_update(pvc ? *pvc : create_or_find(pvcs_, desired));
    });
  }
  observed_.has_volumes = all_exist && !wanted.empty();
  return all_exist;
}

void ChildReconciler::reconcile_running_pod(std::optional<Object> pod, bool pvcs_exist) {
  run_step(step_name(pods_.kind, sandbox_.name()), [&] {
    if (!pod) {
      observed_.pod_unknown = true;
      pod = pod_by_name(was_blocked_);
      observed_.pod_unknown = false;
    }
    // The Pod is not created until the Sandbox owns all its PVCs, so that it never mounts another owner's
    // volume.
    if (!pod && !pvcs_exist) return;
    if (!pod) {
      if (const auto why = shared_.gate ? shared_.gate(ctx_, sandbox_) : std::nullopt)
        throw StepBlocked(*why, watched_recheck);
      Json desired = desired_pod(sandbox_.json());
      shared_.profiles.apply(desired);
      pod = create_or_find(pods_, std::move(desired));
    }
    if (pod->is_owned_by(sandbox_)) observed_pod_ = pod;
    observed_.foreign_pod = !name_conflict(*pod).empty();
    observed_pod_ = adopt_and_update(*pod, [&](Json& child) {
      child.set("metadata", with_sandbox_metadata(child.erase("metadata"), sandbox_.json()));
    });
    observed_.pod_is_up_to_date = observed_pod_->raw() == pod->raw();
    if (const auto due = replacement_time(sandbox_.json(), observed_pod_->json());
        due && *due <= davit::now())
      remove(*observed_pod_);
  });
}

void ChildReconciler::reconcile_suspended_pod(std::optional<Object> pod) {
  observed_.pod_unknown = !pod;
  run_step(step_name(pods_.kind, sandbox_.name()), [&] {
    if (!pod) pod = pod_by_name(!reports_pod_terminated(sandbox_));
    observed_.pod_unknown = false;
    if (!pod) return;
    observed_.foreign_pod = !pod->is_owned_by(sandbox_);
    if (observed_.foreign_pod) return;
    observed_pod_ = pod;
    // The tracking label is restored first. Without it, the watch would not report the Pod's deletion.
    remove(adopt_and_update(*pod));
  });
}

void ChildReconciler::reconcile_service() {
  const Json& wanted = sandbox_["spec"]["service"];
  const bool was_owned = !sandbox_["status"]["service"].is_null();
  // With `spec.service` unset, a Sandbox keeps a Service that it already has. So it also adopts that Service
  // again after a restore.
  const auto cached = ctx_.get(services_.cache, sandbox_.key());
  const bool restored = wanted.is_null() && cached && !cached->owner() &&
                        (*cached)["spec"]["clusterIP"] == "None" &&
                        is_orphan_of_sandbox(cached->json(), sandbox_.json());
  if (!wanted.as_bool() && !was_owned && !observed_.has_service && !restored) return;

  observed_.has_service = observed_.has_service || was_owned;
  run_step(step_name(services_.kind, sandbox_.name()), [&] {
    auto service = find(services_, sandbox_.name(), was_owned || was_blocked_);
    observed_.has_service = service && service->is_owned_by(sandbox_);
    if (!wanted.as_bool() && !observed_.has_service && !restored) return;
    if (wanted == Json(false)) {
      remove(*service);
      observed_.has_service = false;
      return;
    }

    if (!service) service = create_or_find(services_, desired_service(sandbox_.json()));
    if (!service->owner() && (*service)["spec"]["clusterIP"] != "None") {
      throw StepBlocked(
          "a Service of this name already exists, and cannot be adopted because it is not headless");
    }
    adopt_and_update(*service, [&](Json& child) {
      child.set("spec", repaired_service_spec(child.erase("spec"), sandbox_.json()));
    });
    observed_.has_service = true;
  });
}

// Finds the Sandbox's Pod by name, for when the cache holds no Pod that it owns. A Pod that has lost the
// tracking label is not cached, but may still exist.
std::optional<Object> ChildReconciler::pod_by_name(bool ask_api_server) {
  const std::string_view annotated = sandbox_["metadata"]["annotations"][annotations::pod_name].as_string();
  if (annotated != sandbox_.name() && davit::is_dns_subdomain(annotated)) {
    // If the `pod-name` annotation names a Pod that the Sandbox may not adopt, the annotation is ignored.
    if (auto pod = find(pods_, annotated, true); pod && name_conflict(*pod).empty()) return pod;
  }
  return find(pods_, sandbox_.name(), ask_api_server || had_pod_);
}

std::optional<Object> ChildReconciler::find(const ChildKind& child_kind, std::string_view name,
                                            bool ask_api_server) {
  const davit::Key key{std::string(sandbox_.ns()), std::string(name)};
  auto child = ctx_.get(child_kind.cache, key);
  return child || !ask_api_server ? child : ctx_.fetch(child_kind.kind, key);
}

Object ChildReconciler::create_or_find(const ChildKind& child_kind, Json desired) {
  // This Sandbox has had a Pod. The child may be missing because the Sandbox was deleted or suspended and the
  // cache is stale, so check with the API server before recreating it.
  if (had_pod_) confirm_sandbox();
  add_tracking_metadata(desired);
  try {
    Object created = ctx_.create(desired);
    // The cached copy has only the fields that the plugin reads, so it is quicker to parse.
    auto cached = ctx_.get(child_kind.cache, created.key());
    const bool is_same = cached && cached->resource_version() == created.resource_version();
    return is_same ? std::move(*cached) : std::move(created);
  } catch (const davit::Error& error) {
    if (!error.is_already_exists()) throw;
    auto existing = find(child_kind, desired["metadata"]["name"].as_string(), true);
    if (!existing) throw;
    return std::move(*existing);
  }
}

// The decision to delete rests on the cached Sandbox's spec and on the cached child's owner reference. So the
// Sandbox is confirmed with the API server, and the delete is conditional on the child's resourceVersion.
void ChildReconciler::remove(const Object& child) {
  if (child.deleting()) return;
  confirm_sandbox();
  ctx_.remove_if_unchanged(child);
}

void ChildReconciler::confirm_sandbox() {
  if (!sandbox_is_current_) ctx_.confirm(sandbox_);
  sandbox_is_current_ = true;
}

// Adds the label and the annotation by which the Sandbox recognises a child that has lost its owner
// reference.
void ChildReconciler::add_tracking_metadata(Json& child) const {
  child.edit("metadata").edit("labels").set(labels::tracking, name_hash(sandbox_.name()));
  if (const std::string_view binding = binding_for_children(sandbox_.json()); !binding.empty())
    davit::annotate(child, annotations::binding, binding);
}

// Returns why the Sandbox may not use this object as its child, or an empty string if it owns the object or
// may adopt it.
std::string ChildReconciler::name_conflict(const Object& child) const {
  if (child.is_owned_by(sandbox_)) return {};
  if (const auto owner = child.owner()) {
    return concat("an object of this name already exists, and is controlled by ", owner->kind, " ",
                  davit::quote(owner->name), " (", owner->uid, ")");
  }
  if (child.label(labels::adoptable) == "true" || is_orphan_of_sandbox(child.json(), sandbox_.json()))
    return {};
  return concat("an object of this name already exists; to have the Sandbox adopt it, label it ",
                labels::adoptable, "=true");
}

Object ChildReconciler::adopt_and_update(const Object& child, const Edit& edit) {
  if (const std::string why = name_conflict(child); !why.empty()) throw StepBlocked(why);
  Json edited = child.json();
  if (edit) edit(edited);
  add_tracking_metadata(edited);

  if (!child.is_owned_by(sandbox_)) {
    Json::Array& owners = edited.edit("metadata").edit("ownerReferences").edit_items();
    std::erase_if(owners, [&](const Json& owner) { return owner["uid"] == sandbox_.uid(); });
    owners.push_back(davit::controller_reference(sandbox_.json()));
    // An adoption is conditional on the resourceVersion, so that only one of two competing adopters succeeds.
    return ctx_.save(child, edited);
  }
  // This patch has no resourceVersion precondition, because the kubelet updates a Pod often and would cause
  // conflicts.
  Json changes = davit::merge_diff(child.json(), edited);
  return changes.empty() ? child : ctx_.patch(child, std::move(changes));
}

// Runs `action`, unless it failed earlier and its retry is not due. Returns whether it ran and succeeded.
bool ChildReconciler::run_step(const std::string& name, const std::function<void()>& action) {
  steps_.insert(name);
  const auto last_failure = state_.failures.find(name);
  if (last_failure == state_.failures.end() || last_failure->second.is_blocked ||
      last_failure->second.retry.at <= Clock::now()) {
    try {
      action();
      state_.failures.erase(name);
      return true;
    } catch (const StepBlocked& blocked) {
      record_failure(name, blocked.what(), true) = {.at = Clock::now() + blocked.recheck()};
    } catch (const davit::Error& error) {
      if (is_stale_cache_error(error) || ctx_.cancelled()) throw;
      shared_.backoff.schedule(record_failure(name, error.what(), false), sandbox_.ns(), error);
    }
  }
  if (observed_.error.empty()) observed_.error = state_.failures[name].message;
  return false;
}

// Records that a step failed. Returns the step's `Retry`, which the caller must schedule.
Retry& ChildReconciler::record_failure(const std::string& name, std::string_view cause, bool is_blocked) {
  StepFailure& failure = state_.failures[name];
  std::string message = concat(name, ": ", cause);
  // A step that is still blocked for the same reason does not count as a new failure.
  if (!is_blocked || message != failure.message) new_failure_ = message;
  failure.message = std::move(message);
  failure.is_blocked = is_blocked;
  return failure.retry;
}

void ChildReconciler::drop_obsolete_failures() {
  std::erase_if(state_.failures, [&](const auto& failure) { return !steps_.contains(failure.first); });
}

}  // namespace sandbox
