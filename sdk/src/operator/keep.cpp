// The half of `Reconciliation` that applies children and reads referenced objects.

#include "desired.hpp"
#include "health.hpp"
#include "marks.hpp"
#include "reconciliation.hpp"

#include <algorithm>

namespace davit::detail {
namespace {

Error undeclared_kind(const Kind& kind, std::string_view function) {
  return {Code::Undeclared, concat("the operator must declare .", function, "<", kind.name, ">()")};
}

// The API server could not store an object with such a name, and the host refuses to put one in a URL.
bool can_be_a_name(std::string_view name) {
  return !name.empty() && name != "." && name != ".." && name.find_first_of("/%") == std::string_view::npos;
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
  const Json desired = desired_child(child, state.name, parent);
  const Key key{std::string(desired["metadata"]["namespace"].as_string()), std::string(name_of(desired))};
  // Two applies of one child would undo each other, in every reconcile.
  if (!kept_.emplace(&owned, key).second)
    throw Error(Code::Invalid, concat(name_in_messages(owned.kind.name, key, parent), " is kept twice"));

  // The cache has only children, so the API server must say whether a name is free.
  std::optional<Object> stored = ctx.get_or_fetch(owned.cache, owned.kind, key);
  if (stored && check_claim(*stored)) ctx.confirm(parent);
  if (!can_own(parent, key.ns)) {
    keeps_unowned_ = true;
    parent = ctx.add_finalizer(parent, children_finalizer(state.name));
  }

  if (!stored || (!stored->deleting() && !is_satisfied(child, desired, stored->json()))) {
    // A webhook or the API server may store a field in another form. The child is then still as it should be,
    // if it is as the last apply of the same object left it.
    const auto earlier = stored ? earlier_.applied.find(std::string(stored->uid())) : earlier_.applied.end();
    if (earlier == earlier_.applied.end() || earlier->second != applied_hash(desired, stored->json()))
      stored = apply(desired, stored, options);
    if (!is_satisfied(child, desired, stored->json()))
      current_.applied[std::string(stored->uid())] = applied_hash(desired, stored->json());
  }
  note_health(*stored, owned);
  return *stored;
}

bool Reconciliation::check_claim(const Object& existing) const {
  const std::optional<Owner> owner = existing.owner();
  if (owner && owner->uid == parent.uid()) return false;
  // A restore from backup drops a child's owner reference, or leaves it with the UID that the parent had.
  const bool has_no_other_owner = !owner || (owner->is(state.type.kind) && owner->name == parent.name());
  if (has_no_other_owner && is_marked_as_child(existing, state.name, parent))
    return can_own(parent, existing.ns());
  throw NameTaken(concat(name_in_messages(existing.kind(), existing.key(), parent), " already exists, and ",
                         owner ? concat("belongs to the ", owner->kind, " ", owner->name)
                               : concat("was not made for this ", parent.kind())));
}

Object Reconciliation::apply(Json desired, const std::optional<Object>& existing,
                             const KeepOptions& options) {
  const std::string name = name_in_messages(
      desired["kind"].as_string(),
      {std::string(desired["metadata"]["namespace"].as_string()), std::string(name_of(desired))}, parent);
  if (existing) {
    desired.edit("metadata").set("uid", existing->uid());
    // If another controller has taken an owned child, the API server refuses a second controller reference.
    // Nothing but the resourceVersion protects any other object.
    if (!existing->is_owned_by(parent))
      desired.edit("metadata").set("resourceVersion", existing->resource_version());
  }
  Request request = Request::apply(desired);
  request.strict();
  // An object that someone has created since the read must not be overwritten.
  if (!existing || !options.force) request.without_force();
  try {
    return ctx.send(request).value();
  } catch (const Error& error) {
    // Unlike other conflicts, one between field managers does not go away when it is retried.
    if (existing && error.has_cause("FieldManagerConflict"))
      throw Error(Code::Failed, concat(name, ": ", error.what()));
    // The API server reports a wrong UID as a change to an immutable field. It means that the cache is
    // behind.
    const auto causes = error.status()["details"]["causes"].items();
    if (std::ranges::any_of(causes, [](const Json& cause) { return cause["field"] == "metadata.uid"; }))
      throw Error(concat(name, " has been replaced"), {{"code", 409}, {"reason", "Conflict"}});
    throw error.within(name);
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

std::optional<Object> Reconciliation::follow(const Kind& kind, std::string_view name, std::string_view ns,
                                             bool must_exist) {
  const auto declared =
      std::ranges::find_if(state.read, [&](const ReadKind& one) { return is_same_kind(one.kind, kind); });
  if (declared == state.read.end()) throw undeclared_kind(kind, "reads");
  const Key key{std::string(kind.cluster_scoped ? "" : ns.empty() ? parent.ns() : ns), std::string(name)};
  if (!kind.cluster_scoped && key.ns.empty())
    throw Error(Code::Invalid,
                concat("reading a ", kind.name, " needs a namespace, since the parent has none"));

  std::optional<Object> found;
  const Reference reference{static_cast<std::size_t>(declared - state.read.begin()), key};
  if (const auto again = current_.read.find(reference); again != current_.read.end()) {
    found = again->second;
  } else if (can_be_a_name(name)) {
    state.references.add(parent.key(), reference);
    const std::optional<Object> cached = ctx.get(declared->cache, key);
    const std::optional<Object>& earlier = earlier_.read[reference];
    const bool is_current = cached && earlier && cached->uid() == earlier->uid() &&
                            cached->resource_version() == earlier->resource_version();
    found = is_current ? earlier : ctx.fetch(kind, key);
    // This copy is made before the object is parsed, so that only its text is remembered.
    current_.read[reference] = found ? std::optional(Object::retain(found->raw())) : std::nullopt;
  }
  if (!found && must_exist) {
    throw ConditionError("ReferenceNotFound",
                         name.empty() ? concat("no ", kind.name, " is named")
                                      : concat(name_in_messages(kind.name, key, parent), " does not exist"));
  }
  return found;
}

void Reconciliation::remember(bool is_complete) {
  if (!is_complete) current_.applied.merge(earlier_.applied);
  std::set<Reference> references;
  for (const auto& [reference, object] : current_.read) references.insert(reference);
  state.references.keep_only(parent.key(), references);
  earlier_ = std::move(current_);
}

}  // namespace davit::detail
