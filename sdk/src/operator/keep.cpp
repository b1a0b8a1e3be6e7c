// The part of `Reconciliation` that applies children.

#include "../plugin/staleness.hpp"
#include "child_metadata.hpp"
#include "desired.hpp"
#include "health.hpp"
#include "reconciliation.hpp"

#include <algorithm>

namespace davit::detail {
namespace {

// An apply creates an absent object whatever resourceVersion it states, and fails with a conflict for an
// existing object of another resourceVersion. No stored object has this one, so it makes an apply create or
// do nothing.
constexpr std::string_view no_such_version = "1";

// The API server quotes the values that it refuses, and for an immutable Pod template that is the whole
// template.
Error without_values(const Error& error) {
  constexpr std::string_view immutable = "field is immutable";
  std::vector<std::string> problems;
  for (const Json& cause : error.status()["details"]["causes"].items()) {
    const std::string_view message = cause["message"].as_string();
    problems.push_back(
        concat(cause["field"].as_string(), ": ",
               message.ends_with(immutable) ? immutable : message.substr(0, message.find(':'))));
  }
  return {concat("the object is invalid: ", join(problems, "; ")),
          {{"code", error.http_code()}, {"reason", error.reason()}}};
}

}  // namespace

Reconciliation::Reconciliation(OperatorState& operator_state, Context& context, Object object)
    : state(operator_state), ctx(context), parent(std::move(object)), earlier_(state.memory[parent]) {}

const OwnedKind& Reconciliation::owned_kind(const Kind& kind) const {
  for (const OwnedKind& owned : state.owned) {
    if (is_same_kind(owned.kind, kind)) return owned;
  }
  throw undeclared_kind(kind, "owns");
}

Object Reconciliation::keep(Ref child, const KeepOptions& options) {
  const OwnedKind& owned = owned_kind(*child.type->kind);
  const Json desired = desired_child(child, state.name, parent, options);
  const Key key{std::string(desired["metadata"]["namespace"].as_string()), std::string(name_of(desired))};
  const std::string name = name_in_messages(owned.kind.name, key, parent);
  // Two applies of one child would undo each other, in every reconcile.
  if (!kept_.emplace(&owned, key).second) throw Error(Code::Invalid, concat(name, " is kept twice"));
  keeps_unowned_ |= !can_own(parent, key.ns);
  knows_secrets_ |= is_same_kind(owned.kind, kinds::secret);

  // The cache has only children, so the API server must say whether a name is free.
  std::optional<Object> stored = ctx.get_or_fetch(owned.cache, owned.kind, key);
  if (stored && !stored->is_owned_by(parent)) {
    require_annotated_as_child(*stored);
    // Adopting it for a parent that is gone would make the garbage collector delete it.
    if (can_own(parent, key.ns)) ctx.confirm(parent);
  }
  if (!can_own(parent, key.ns)) parent = ctx.add_finalizer(parent, children_finalizer(state.name));

  if (stored && options.once) {
    stored = ctx.save(*stored, with_ownership_of(desired, stored->json()));
  } else if (!stored || !(stored->deleting() || is_satisfied(child, desired, stored->json()) ||
                          is_as_last_applied(desired, *stored))) {
    // What the reconcile wants may depend on what it has read of this same child, through another cache.
    std::optional<Object>* const seen = find_read(owned.kind, key);
    if (seen && !is_same_version(*seen, stored)) throw stale_cache(owned.kind.name, key.name);
    stored = apply(with_preconditions(desired, stored, seen != nullptr), name, options);
    if (seen) *seen = stored;
    if (!is_satisfied(child, desired, stored->json()))
      current_.applied[std::string(stored->uid())] = applied_hash(desired, stored->json());
  }
  note_health(*stored, owned);
  return *stored;
}

bool Reconciliation::is_as_last_applied(const Json& desired, const Object& stored) {
  const auto earlier = earlier_.applied.find(std::string(stored.uid()));
  if (earlier == earlier_.applied.end() || earlier->second != applied_hash(desired, stored.json()))
    return false;
  current_.applied.insert(*earlier);
  return true;
}

void Reconciliation::require_annotated_as_child(const Object& existing) const {
  const std::optional<Owner> owner = existing.owner();
  // A restore from backup drops a child's owner reference, or leaves it with the UID that the parent had.
  const bool has_no_other_owner = !owner || (owner->is(state.type.kind) && owner->name == parent.name());
  if (has_no_other_owner && (is_annotated_as_child(existing, state.name, parent) ||
                             is_annotated_as_moved_child(existing, state.name, parent)))
    return;
  throw NameTaken(concat(name_in_messages(existing.kind(), existing.key(), parent), " already exists, and ",
                         owner ? concat("belongs to the ", owner->kind, " ", owner->name)
                               : concat("was not made for this ", parent.kind())));
}

Json Reconciliation::with_preconditions(Json desired, const std::optional<Object>& existing,
                                        bool was_read) const {
  Json& metadata = desired.edit("metadata");
  if (!existing) {
    metadata.set("resourceVersion", no_such_version);
    return desired;
  }
  metadata.set("uid", existing->uid());
  // If another controller has taken an owned child, the API server refuses a second controller reference.
  // Nothing but the resourceVersion protects any other object.
  if (was_read || !existing->is_owned_by(parent))
    metadata.set("resourceVersion", existing->resource_version());
  return desired;
}

Object Reconciliation::apply(const Json& desired, const std::string& name, const KeepOptions& options) {
  Request request = Request::apply(desired);
  request.strict();
  if (!options.force) request.without_force();
  try {
    return ctx.send(request).value();
  } catch (const Error& error) {
    // Unlike other conflicts, one between field managers does not go away when it is retried.
    if (error.has_cause("FieldManagerConflict")) throw Error(Code::Failed, concat(name, ": ", error.what()));
    // The API server reports a wrong UID as a change to an immutable field.
    const auto causes = error.status()["details"]["causes"].items();
    if (std::ranges::any_of(causes, [](const Json& cause) { return cause["field"] == "metadata.uid"; }))
      throw stale_cache(desired["kind"].as_string(), name_of(desired));
    const bool may_quote_secrets = knows_secrets_ && error.http_code() == 422 && !causes.empty();
    throw(may_quote_secrets ? without_values(error) : error).within(name);
  }
}

void Reconciliation::note_health(const Object& child, const OwnedKind& owned) {
  constexpr std::string_view failed = "ChildFailed";
  const Health health = health_of(child.json(), owned.has_conditions);
  if (health.problem.empty() || (unready && (unready->reason() == failed || !health.has_failed))) return;
  unready.emplace(health.has_failed ? failed : "ChildNotReady",
                  concat(name_in_messages(child.kind(), child.key(), parent),
                         health.has_failed ? " has failed: " : " is not ready: ", health.problem));
}

void Reconciliation::remember(bool is_complete) {
  if (!is_complete) current_.applied.merge(earlier_.applied);
  std::set<Reference> references;
  for (const auto& [reference, object] : current_.read) references.insert(reference);
  state.references.keep_only(parent.key(), references);
  earlier_ = std::move(current_);
}

}  // namespace davit::detail
