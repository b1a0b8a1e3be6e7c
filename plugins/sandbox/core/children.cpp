#include "sandbox/core/children.hpp"

#include "sandbox/core/names.hpp"
#include "sandbox/core/pod.hpp"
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

// For an obstacle whose end a watch will report.
constexpr Clock::duration watched_recheck = 1min;

/// A step cannot go on because of another object, such as one that has a name which the Sandbox needs.
class Obstacle : public std::runtime_error {
 public:
  explicit Obstacle(const std::string& message, Clock::duration recheck = obstacle_recheck)
      : std::runtime_error(message), recheck_(recheck) {}
  [[nodiscard]] Clock::duration recheck() const noexcept { return recheck_; }

 private:
  Clock::duration recheck_;
};

// After a restart the notes are gone, and the status does not tell an obstacle from a refusal.
bool may_be_obstructed(const Object& sandbox, const Notes& notes) {
  if (notes.setbacks.empty()) return ready_reason(sandbox["status"]) == reasons::error;
  return std::ranges::any_of(notes.setbacks, [](const auto& setback) { return setback.second.only_looked; });
}

std::string step_name(const davit::Kind& kind, std::string_view name) {
  return concat(kind.name, " ", davit::quote(name));
}

}  // namespace

Children::Children(davit::Context& ctx, Shared& shared, const Object& sandbox, Notes& notes)
    : ctx_(ctx),
      pods_{davit::kinds::pod, shared.caches.pods},
      services_{davit::kinds::service, shared.caches.services},
      claims_{davit::kinds::persistent_volume_claim, shared.caches.claims},
      shared_(shared),
      sandbox_(sandbox),
      notes_(notes),
      was_failing_(!notes.setbacks.empty() || ready_reason(sandbox["status"]) == reasons::error),
      was_obstructed_(may_be_obstructed(sandbox, notes)) {}

Observation Children::converge() {
  const std::vector<Object> owned = ctx_.owned_by(pods_.cache, sandbox_);
  seen_.owned_pods = owned.size();
  const auto service = ctx_.get(services_.cache, sandbox_.key());
  seen_.has_service = service && service->is_owned_by(sandbox_);

  const bool claims_exist = converge_claims();
  if (owned.size() <= 1) {
    const auto pod = owned.empty() ? std::nullopt : std::optional(owned.front());
    if (pod) seen_.pod = pod->json();
    if (is_suspended(sandbox_.json())) {
      converge_suspended_pod(pod);
    } else {
      converge_running_pod(pod, claims_exist);
    }
    converge_service();
  }
  forget_unused_setbacks();
  return std::move(seen_);
}

void Children::shut_down(bool seen_before) {
  sandbox_is_current_ = !seen_before;
  const bool ask_server = !seen_before || was_failing_;
  step("deleting the Pod", [&] {
    std::vector<Object> pods = ctx_.owned_by(pods_.cache, sandbox_);
    if (pods.empty() && ask_server) {
      if (auto pod = pod_by_name(true); pod && pod->is_owned_by(sandbox_)) pods.push_back(std::move(*pod));
    }
    for (const Object& pod : pods) remove(pod);
  });
  step("deleting the Service", [&] {
    const auto service = find(services_, sandbox_.name(), ask_server);
    if (service && service->is_owned_by(sandbox_)) remove(*service);
  });
  forget_unused_setbacks();
}

bool Children::converge_claims() {
  std::vector<Json> wanted;
  bool all_exist = step("spec.volumeClaimTemplates", [&] { wanted = desired_claims(sandbox_.json()); });
  const bool restored = awaits_volumes(sandbox_.json());
  for (const Json& desired : wanted) {
    const std::string_view name = desired["metadata"]["name"].as_string();
    all_exist &= step(step_name(claims_.kind, name), [&] {
      const auto claim = find(claims_, name, was_obstructed_);
      if (!claim && restored) {
        throw Obstacle(
            concat("waiting for it to be restored; for an empty one, remove the Sandbox's annotation ",
                   annotations::volumes_created),
            watched_recheck);
      }
      take_and_repair(claim ? *claim : create_or_find(claims_, desired));
    });
  }
  seen_.has_volumes = all_exist && !wanted.empty();
  return all_exist;
}

void Children::converge_running_pod(std::optional<Object> pod, bool claims_exist) {
  step(step_name(pods_.kind, sandbox_.name()), [&] {
    if (!pod) {
      seen_.pod_unknown = true;
      pod = pod_by_name(was_obstructed_);
      seen_.pod_unknown = false;
    }
    // A Pod must never start on a volume that is someone else's.
    if (!pod && !claims_exist) return;
    if (!pod) {
      if (const auto why = shared_.gate ? shared_.gate(ctx_, sandbox_) : std::nullopt)
        throw Obstacle(*why, watched_recheck);
      Json desired = desired_pod(sandbox_.json());
      shared_.profiles.apply(desired);
      pod = create_or_find(pods_, std::move(desired));
    }
    if (pod->is_owned_by(sandbox_)) seen_.pod = pod->json();
    seen_.pod = take_and_repair(*pod, [&](Json& child) {
                  child.set("metadata", with_sandbox_metadata(child.erase("metadata"), sandbox_.json()));
                }).json();
  });
}

void Children::converge_suspended_pod(std::optional<Object> pod) {
  const bool settled =
      davit::find_condition(sandbox_["status"], "Suspended")["reason"] == reasons::pod_terminated;
  seen_.pod_unknown = !pod;
  step(step_name(pods_.kind, sandbox_.name()), [&] {
    if (!pod) pod = pod_by_name(!settled);
    seen_.pod_unknown = false;
    if (!pod) return;
    seen_.foreign_pod = !pod->is_owned_by(sandbox_);
    if (seen_.foreign_pod) return;
    seen_.pod = pod->json();
    // Without its label, the cache would not see it go.
    remove(take_and_repair(*pod));
  });
}

void Children::converge_service() {
  const Json& wanted = sandbox_["spec"]["service"];
  const bool was_owned = !sandbox_["status"]["service"].is_null();
  // With `service` unset the Sandbox keeps its Service, and so takes it back after a restore.
  const auto cached = ctx_.get(services_.cache, sandbox_.key());
  const bool restored = wanted.is_null() && cached && !cached->owner() &&
                        (*cached)["spec"]["clusterIP"] == "None" &&
                        was_left_by(cached->json(), sandbox_.json());
  if (!wanted.as_bool() && !was_owned && !seen_.has_service && !restored) return;

  seen_.has_service = seen_.has_service || was_owned;
  step(step_name(services_.kind, sandbox_.name()), [&] {
    auto service = find(services_, sandbox_.name(), was_owned || was_obstructed_);
    seen_.has_service = service && service->is_owned_by(sandbox_);
    if (!wanted.as_bool() && !seen_.has_service && !restored) return;
    if (wanted == Json(false)) {
      remove(*service);
      seen_.has_service = false;
      return;
    }

    if (!service) service = create_or_find(services_, desired_service(sandbox_.json()));
    if (!service->owner() && (*service)["spec"]["clusterIP"] != "None") {
      throw Obstacle("it already exists, and cannot be adopted because it is not headless");
    }
    take_and_repair(*service, [&](Json& child) {
      child.set("spec", repaired_service_spec(child.erase("spec"), sandbox_.json()));
    });
    seen_.has_service = true;
  });
}

// The candidate when the cache holds no owned Pod. One that has lost its label may still exist.
std::optional<Object> Children::pod_by_name(bool ask_server) {
  const std::string_view annotated = sandbox_["metadata"]["annotations"][annotations::pod_name].as_string();
  if (annotated != sandbox_.name() && davit::is_dns_subdomain(annotated)) {
    // An annotation that names someone else's Pod is merely wrong.
    if (auto pod = find(pods_, annotated, true); pod && obstacle(*pod).empty()) return pod;
  }
  return find(pods_, sandbox_.name(), ask_server || annotated == sandbox_.name());
}

std::optional<Object> Children::find(const Type& type, std::string_view name, bool ask_server) {
  const davit::Key key{std::string(sandbox_.ns()), std::string(name)};
  auto child = ctx_.get(type.cache, key);
  return child || !ask_server ? child : ctx_.fetch(type.kind, key);
}

Object Children::create_or_find(const Type& type, Json desired) {
  // A child of a Sandbox that has run may be gone because the Sandbox was deleted or suspended.
  if (sandbox_["metadata"]["annotations"].contains(annotations::pod_name)) confirm_sandbox();
  mark(desired);
  try {
    return ctx_.create(desired);
  } catch (const davit::Error& error) {
    if (!error.is_already_exists()) throw;
    auto existing = find(type, desired["metadata"]["name"].as_string(), true);
    if (!existing) throw;
    return std::move(*existing);
  }
}

// The reason to delete a child is in the Sandbox's spec, and the right to do so is in the child's owner.
void Children::remove(const Object& child) {
  if (child.deleting()) return;
  confirm_sandbox();
  ctx_.remove_if_unchanged(child);
}

void Children::confirm_sandbox() {
  if (!sandbox_is_current_) ctx_.confirm(sandbox_);
  sandbox_is_current_ = true;
}

// Adds what lets the Sandbox recognise the child without an owner reference.
void Children::mark(Json& child) const {
  child.edit("metadata").edit("labels").set(labels::tracking, name_hash(sandbox_.name()));
  if (const std::string_view binding = binding_for_children(sandbox_.json()); !binding.empty())
    davit::annotate(child, annotations::binding, binding);
}

// Why the Sandbox may not have this child, or nothing.
std::string Children::obstacle(const Object& child) const {
  if (child.is_owned_by(sandbox_)) return {};
  if (const auto owner = child.owner()) {
    return concat("it already exists, and is controlled by ", owner->kind, " ", davit::quote(owner->name),
                  " (", owner->uid, ")");
  }
  if (child.label(labels::adoptable) == "true" || was_left_by(child.json(), sandbox_.json())) return {};
  return concat("it already exists; to have it adopted, label it ", labels::adoptable, "=true");
}

Object Children::take_and_repair(const Object& child, const Edit& edit) {
  if (const std::string why = obstacle(child); !why.empty()) throw Obstacle(why);
  Json edited = child.json();
  if (edit) edit(edited);
  mark(edited);

  if (!child.is_owned_by(sandbox_)) {
    Json::Array& owners = edited.edit("metadata").edit("ownerReferences").edit_items();
    std::erase_if(owners, [&](const Json& owner) { return owner["uid"] == sandbox_.uid(); });
    owners.push_back(davit::controller_reference(sandbox_.json()));
    // Conditional on the version, so that of two adopters only one wins.
    return ctx_.save(child, edited);
  }
  // Not conditional: a kubelet changes a Pod's version all the time.
  Json changes = davit::merge_diff(child.json(), edited);
  return changes.empty() ? child : ctx_.patch(child, std::move(changes));
}

// Returns whether the action ran to its end.
bool Children::step(const std::string& name, const std::function<void()>& action) {
  steps_.insert(name);
  const auto earlier = notes_.setbacks.find(name);
  if (earlier == notes_.setbacks.end() || earlier->second.only_looked ||
      earlier->second.retry.at <= Clock::now()) {
    try {
      action();
      notes_.setbacks.erase(name);
      return true;
    } catch (const Obstacle& obstacle) {
      set_back(name, obstacle.what(), true) = {.at = Clock::now() + obstacle.recheck()};
    } catch (const davit::Error& error) {
      if (is_race(error) || ctx_.cancelled()) throw;
      shared_.backoff.schedule(set_back(name, error.what(), false), sandbox_.ns(), error);
    }
  }
  if (seen_.error.empty()) seen_.error = notes_.setbacks[name].message;
  return false;
}

// Returns the step's retry, for the caller to schedule.
Retry& Children::set_back(const std::string& name, std::string_view cause, bool only_looked) {
  Setback& setback = notes_.setbacks[name];
  std::string message = concat(name, ": ", cause);
  // Seeing the same obstacle again is no new failure.
  if (!only_looked || message != setback.message) fresh_failure_ = message;
  setback.message = std::move(message);
  setback.only_looked = only_looked;
  return setback.retry;
}

void Children::forget_unused_setbacks() {
  std::erase_if(notes_.setbacks, [&](const auto& setback) { return !steps_.contains(setback.first); });
}

}  // namespace sandbox
