// Turns an operator's declarations into a controller, caches, RBAC rules and webhooks.

#include "../plugin/boundary.hpp"
#include "child_metadata.hpp"
#include "lifecycle.hpp"

#include <davit/names.hpp>

namespace davit::detail {
namespace {

bool holds_data(const Kind& kind) {
  return kind.api_version == "v1" && (kind.name == "PersistentVolumeClaim" ||
                                      kind.name == "PersistentVolume" || kind.name == "Namespace");
}

std::vector<Key> parent_of(const Kind& parent, const Object& child) {
  if (const std::optional<Owner> owner = child.owner()) {
    if (!owner->is(parent)) return {};
    return {Key{std::string(parent.cluster_scoped ? "" : child.ns()), std::string(owner->name)}};
  }
  const std::optional<Key> annotated = annotated_parent(child);
  if (!annotated || annotated->ns.empty() != parent.cluster_scoped) return {};
  return {*annotated};
}

std::vector<std::string> parent_of_ownerless(const Object& child) {
  const std::optional<Key> parent = child.owner() ? std::nullopt : annotated_parent(child);
  if (!parent) return {};
  return {parent->to_string()};
}

std::string webhook_name(std::string_view verb, const OperatorState& state) {
  const std::string_view group = group_of(state.type.kind.api_version);
  return concat(verb, ".", state.name, ".", group.empty() ? "core" : group);
}

WebhookOptions webhook_options(const ParentType& type) {
  if (!type.has_spec)
    return {.conditions = {{"not-deleting",
                            "request.operation != 'UPDATE' || !has(oldObject.metadata.deletionTimestamp)"}}};
  return {.conditions = {{"spec-changes",
                          "request.operation != 'UPDATE' || has(object.spec) != has(oldObject.spec) || "
                          "(has(object.spec) && object.spec != oldObject.spec)"}}};
}

// A plan does not evaluate matchConditions, so the webhooks make the same check.
bool is_exempt(const ParentType& type, const Review& review) {
  if (review.operation() != "UPDATE") return false;
  return type.has_spec ? review.object()["spec"] == review.old_object()["spec"]
                       : is_deleting(review.old_object());
}

}  // namespace

UntypedOperator::UntypedOperator(Setup& setup, Instance& instance, std::string_view name,
                                 const ParentType& parent, Reconcile reconcile, bool takes_status,
                                 const ControllerOptions& options)
    : setup_(setup),
      state_(std::make_shared<OperatorState>()),
      controller_(setup.controller(
          name, [state = state_](Context& ctx, const Key& key) { return reconcile_parent(*state, ctx, key); },
          options)) {
  state_->name = name;
  state_->type = parent;
  // Two operators of one kind would overwrite each other's `Ready` without end, so only the first keeps it.
  const bool is_first =
      instance.operated_kinds.insert(concat(parent.kind.name, ".", group_of(parent.kind.api_version))).second;
  state_->keeps_ready = is_first && parent.has_status && !parent.crd.empty();
  state_->writes_status = takes_status || state_->keeps_ready;
  state_->writes_conditions = state_->writes_status && parent.has_conditions;
  state_->reconcile = std::move(reconcile);
  state_->parents = setup.watch(parent.kind);
  controller_.reconciles(state_->parents, [state = state_](const Object& before, const Object& after) {
    state->orphaning.observe(after);
    return !state->keeps_ready || !changes_only_why_not_ready(before, after);
  });

  if (is_first && !parent.crd.empty()) setup.crd(Json::parse(parent.crd));
  if (state_->writes_status) setup.allow(parent.kind, "status", {"patch"});
  setup.records_events();
}

void UntypedOperator::own(const Kind& kind, bool has_conditions) {
  for (const OwnedKind& owned : state_->owned) {
    if (is_same_kind(owned.kind, kind)) return;
    // A child that is kept in one version would be pruned in the other.
    if (owned.kind.name == kind.name && group_of(owned.kind.api_version) == group_of(kind.api_version))
      throw Error(Code::Invalid, concat("an operator can own only one version of ", kind.name));
  }
  const Kind parent = state_->type.kind;
  const Cache cache = setup_.watch(kind, {.labels = children_selector(state_->name)});
  state_->owned.push_back(
      {kind, cache, setup_.index(cache, parent_of_ownerless), has_conditions, !holds_data(kind)});
  controller_.watches(cache,
                      [parent](const Context&, const Object& child) { return parent_of(parent, child); });

  // Where OwnerReferencesPermissionEnforcement is on, setting an owner reference needs `delete` and this
  // `update`.
  setup_.allow(kind, {"create", "delete", "patch"});
  setup_.allow(parent, "finalizers", {"update"});
  // A child that the parent cannot own is kept under a finalizer.
  if (!parent.cluster_scoped) setup_.allow(parent, {"patch"});
}

void UntypedOperator::prune(const Kind& kind) {
  for (OwnedKind& owned : state_->owned) owned.is_prunable |= is_same_kind(owned.kind, kind);
}

void UntypedOperator::read(const Kind& kind) {
  const std::size_t index = state_->read.size();
  state_->read.push_back({kind, setup_.watch(kind, {.metadata_only = true})});
  controller_.watches(state_->read.back().cache,
                      [state = state_, index](const Context&, const Object& object) {
                        return state->references.parents_of({index, object.key()});
                      });
}

void UntypedOperator::finalize(std::string_view finalizer, Finalize action) {
  if (!is_label_key(finalizer) || finalizer.find('/') == std::string_view::npos)
    throw Error(Code::Invalid,
                concat("the finalizer ", quote(finalizer), " must be a name such as example.com/cleanup"));
  state_->finalizers.push_back({std::string(finalizer), std::move(action)});
  setup_.allow(state_->type.kind, {"patch"});
}

void UntypedOperator::mutate(Mutator mutator) {
  const auto review_changes = [type = state_->type, mutator = std::move(mutator)](
                                  Context& ctx, const Review& review, Json& object) {
    return is_exempt(type, review) ? allow() : mutator(ctx, review, object);
  };
  setup_.mutates(webhook_name("default", *state_), {state_->type.kind}, review_changes,
                 webhook_options(state_->type));
}

void UntypedOperator::validate(Validator validator) {
  const auto review_changes = [type = state_->type, validator = std::move(validator)](Context& ctx,
                                                                                      const Review& review) {
    return is_exempt(type, review) ? allow() : validator(ctx, review);
  };
  setup_.validates(webhook_name("validate", *state_), {state_->type.kind}, review_changes,
                   webhook_options(state_->type));
}

}  // namespace davit::detail
