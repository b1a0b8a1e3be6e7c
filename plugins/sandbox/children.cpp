#include "children.hpp"

#include "names.hpp"
#include "pod.hpp"
#include "service.hpp"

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

constexpr Clock::duration first_pause = 100ms;
constexpr Clock::duration longest_pause = 30s;

/// An object that is not the Sandbox's has a name that it needs.
class Obstacle : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// Our view was behind, which is nothing to report.
bool is_race(const davit::Error& error) {
  return error.is_conflict() || error.is_not_found() || error.is_already_exists();
}

bool is_incurable(const davit::Error& error) {
  return error.code() == davit::Code::Invalid || error.is_rejection() ||
         error.has_cause("NamespaceTerminating");
}

std::string step_name(const davit::Kind& kind, std::string_view name) {
  return concat(kind.name, " ", davit::quote(name));
}

}  // namespace

Children::Children(davit::Context& ctx, const Caches& caches, const Profiles& profiles, const Object& sandbox,
                   Notes& notes)
    : ctx_(ctx),
      pods_{davit::kinds::pod, caches.pods},
      services_{davit::kinds::service, caches.services},
      claims_{davit::kinds::persistent_volume_claim, caches.claims},
      profiles_(profiles),
      sandbox_(sandbox),
      notes_(notes),
      was_failing_(!notes.setbacks.empty() || ready_reason(sandbox["status"]) == reasons::error) {}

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
  const bool ask_server = !seen_before || was_failing_;
  step("deleting the Pod", [&] {
    std::vector<Object> pods = ctx_.owned_by(pods_.cache, sandbox_);
    if (pods.empty() && ask_server) {
      if (auto pod = pod_by_name(true); pod && pod->is_owned_by(sandbox_)) pods.push_back(std::move(*pod));
    }
    for (const Object& pod : pods) ctx_.remove(pod);
  });
  step("deleting the Service", [&] {
    const auto service = find(services_, sandbox_.name(), ask_server);
    if (service && service->is_owned_by(sandbox_)) ctx_.remove(*service);
  });
  forget_unused_setbacks();
}

bool Children::converge_claims() {
  bool all_exist = true;
  for (const Json& desired : desired_claims(sandbox_.json())) {
    const std::string_view name = desired["metadata"]["name"].as_string();
    all_exist &= step(step_name(claims_.kind, name), [&] {
      const auto claim = find(claims_, name, was_failing_);
      take_and_repair(claim ? *claim : create_or_find(claims_, desired));
    });
  }
  return all_exist;
}

void Children::converge_running_pod(std::optional<Object> pod, bool claims_exist) {
  step(step_name(pods_.kind, sandbox_.name()), [&] {
    if (!pod) {
      seen_.pod_unknown = true;
      pod = pod_by_name(was_failing_);
      seen_.pod_unknown = false;
    }
    // A Pod must never start on a volume that is someone else's.
    if (!pod && !claims_exist) return;
    if (!pod) {
      Json desired = desired_pod(sandbox_.json());
      profiles_.apply(desired);
      pod = create_or_find(pods_, desired);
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
    ctx_.remove(take_and_repair(*pod));
  });
}

void Children::converge_service() {
  const Json& wanted = sandbox_["spec"]["service"];
  const bool was_owned = !sandbox_["status"]["service"].is_null();
  if (!wanted.as_bool() && !was_owned && !seen_.has_service) return;

  seen_.has_service = seen_.has_service || was_owned;
  step(step_name(services_.kind, sandbox_.name()), [&] {
    auto service = find(services_, sandbox_.name(), was_owned || was_failing_);
    seen_.has_service = service && service->is_owned_by(sandbox_);
    if (!wanted.as_bool() && !seen_.has_service) return;
    if (wanted == Json(false)) {
      ctx_.remove(*service);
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

Object Children::create_or_find(const Type& type, const Json& desired) {
  try {
    return ctx_.create(desired);
  } catch (const davit::Error& error) {
    if (!error.is_already_exists()) throw;
    auto existing = find(type, desired["metadata"]["name"].as_string(), true);
    if (!existing) throw;
    return std::move(*existing);
  }
}

// Why the Sandbox may not have this child, or nothing.
std::string Children::obstacle(const Object& child) const {
  if (child.is_owned_by(sandbox_)) return {};
  if (const auto owner = child.owner()) {
    return concat("it already exists, and is controlled by ", owner->kind, " ", davit::quote(owner->name),
                  " (", owner->uid, ")");
  }
  if (child.label(labels::adoptable) == "true" || child.label(labels::tracking) == name_hash(sandbox_.name()))
    return {};
  return concat("it already exists; to have it adopted, label it ", labels::adoptable, "=true");
}

Object Children::take_and_repair(const Object& child, const Edit& edit) {
  if (const std::string why = obstacle(child); !why.empty()) throw Obstacle(why);
  Json edited = child.json();
  edited.edit("metadata").edit("labels").set(labels::tracking, name_hash(sandbox_.name()));
  if (edit) edit(edited);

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
      earlier->second.retry_at <= Clock::now()) {
    try {
      action();
      notes_.setbacks.erase(name);
      return true;
    } catch (const Obstacle& obstacle) {
      set_back(name, {obstacle.what(), Clock::now() + obstacle_recheck, true});
    } catch (const davit::Error& error) {
      if (is_race(error) || ctx_.cancelled()) throw;
      const int doublings = std::min(notes_.setbacks[name].failures, 10);
      const Clock::duration growing = std::min(first_pause * (1 << doublings), longest_pause);
      set_back(name, {error.what(), Clock::now() + (is_incurable(error) ? longest_pause : growing)});
    }
  }
  if (seen_.error.empty()) seen_.error = notes_.setbacks[name].message;
  return false;
}

void Children::set_back(const std::string& name, Setback setback) {
  Setback& earlier = notes_.setbacks[name];
  setback.message = concat(name, ": ", setback.message);
  setback.failures = earlier.failures + 1;
  // Seeing the same obstacle again is no new failure.
  if (!setback.only_looked || setback.message != earlier.message) fresh_failure_ = setback.message;
  earlier = std::move(setback);
}

void Children::forget_unused_setbacks() {
  std::erase_if(notes_.setbacks, [&](const auto& setback) { return !steps_.contains(setback.first); });
}

}  // namespace sandbox
