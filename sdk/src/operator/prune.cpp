// The part of `Reconciliation` that deletes children.

#include "../plugin/boundary.hpp"
#include "child_metadata.hpp"
#include "reconciliation.hpp"

#include <algorithm>

namespace davit::detail {
namespace {

// Lists a parent's children from the API server, in each namespace that the host works in.
std::vector<Object> fetch_children(Context& ctx, const OwnedKind& owned, const std::string& selector) {
  if (owned.kind.cluster_scoped) return ctx.fetch_all(owned.kind, {.labels = selector});
  davit_str json{};
  check(ctx.raw(), tables().scope[&davit_scope_ext::namespaces](ctx.raw(), &json));
  const Json namespaces = Json::parse(from_abi(json));
  std::vector<Object> children;
  for (const Json& ns : namespaces.items()) {
    try {
      const std::vector<Object> found = ctx.fetch_all(owned.kind, {.ns = ns.as_string(), .labels = selector});
      children.insert(children.end(), found.begin(), found.end());
    } catch (const Error& error) {
      // A host loses its Role in a namespace that is deleted, and that must not block the parents in the
      // others.
      if (error.http_code() != 403 || ns.as_string().empty()) throw;
      ctx.warning("cannot look for children in a namespace", {{"error", error.what()}});
    }
  }
  return children;
}

}  // namespace

bool Reconciliation::is_prunable(const Object& child, const OwnedKind& owned) const {
  // The last two conditions parse the child, so they come after those that rule out most children.
  return owned.is_prunable && !kept_.contains({&owned, child.key()}) && !child.deleting() &&
         (!child.owner() || child.is_owned_by(parent)) &&
         annotation(child.json(), prune_annotation) != "false" &&
         is_annotated_as_child(child, state.name, parent);
}

void Reconciliation::confirm_inputs() {
  ctx.confirm(parent);
  for (const auto& [reference, object] : current_.read) {
    if (object) {
      ctx.confirm(*object);
    } else {
      ctx.confirm_absent(state.read[reference.first].kind, reference.second);
    }
  }
}

void Reconciliation::prune() {
  std::vector<Object> unwanted;
  for (const OwnedKind& owned : state.owned) {
    for (const auto& children :
         {ctx.owned_by(owned.cache, parent), ctx.lookup(owned.ownerless, parent.key().to_string())}) {
      for (const Object& child : children) {
        if (is_prunable(child, owned)) unwanted.push_back(child);
      }
    }
  }
  const bool releases = !keeps_unowned_ && has_finalizer(parent.json(), children_finalizer(state.name));
  if (unwanted.empty() && !releases) return;
  confirm_inputs();
  for (const Object& child : unwanted) ctx.remove_if_unchanged(child);
  if (releases) release_unowned_children();
}

void Reconciliation::release_unowned_children() {
  const bool orphans = state.orphaning.contains(parent);
  for (const OwnedKind& owned : state.owned) {
    if (orphans || !owned.is_prunable) continue;
    for (const Object& child : fetch_children(ctx, owned, children_selector(state.name, parent))) {
      if (!can_own(parent, child.ns()) && is_prunable(child, owned)) ctx.remove_if_unchanged(child);
    }
  }
  parent = ctx.remove_finalizer(parent, children_finalizer(state.name));
}

}  // namespace davit::detail
