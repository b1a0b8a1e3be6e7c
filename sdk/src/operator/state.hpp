// What an operator has declared, and what it remembers from one reconcile of a parent to the next.
#pragma once

#include "orphaning_parents.hpp"
#include "references.hpp"

#include <davit/operator.hpp>
#include <davit/per_object.hpp>

#include <map>
#include <string>
#include <vector>

namespace davit::detail {

struct OwnedKind {
  Kind kind;
  Cache cache;
  /// Finds the children that have no controller, by their parent's key.
  Index ownerless;
  bool has_conditions = false;
  bool is_prunable = false;
};

struct ReadKind {
  Kind kind;
  /// This cache has only metadata.
  Cache cache;
};

struct Finalizer {
  std::string name;
  UntypedOperator::Finalize action;
};

struct Memory {
  /// By a child's UID, a hash of what was applied and of the result, if the result differs from what was
  /// applied.
  std::map<std::string, std::string> applied;
  /// The objects that the last reconcile read. One that did not exist has no value.
  std::map<Reference, std::optional<Object>> read;
};

/// Setup fills in the declarations, and after that they do not change.
struct OperatorState {
  std::string name;
  ParentType type;
  /// Whether the operator sets `Ready` and observedGeneration. For a kind that the plugin does not define,
  /// they are another controller's.
  bool keeps_ready = false;
  bool writes_status = false;
  bool writes_conditions = false;
  UntypedOperator::Reconcile reconcile;
  Cache parents;
  std::vector<OwnedKind> owned;
  std::vector<ReadKind> read;
  std::vector<Finalizer> finalizers;

  PerObject<Memory> memory;
  References references;
  OrphaningParents orphaning;
};

inline bool is_same_kind(const Kind& a, const Kind& b) {
  return a.api_version == b.api_version && a.name == b.name;
}

inline Error undeclared_kind(const Kind& kind, std::string_view function) {
  return {Code::Undeclared, concat("the operator must declare .", function, "<", kind.name, ">()")};
}

/// Returns, for example, "Secret web" for an object in the parent's namespace, or else "Secret other/web".
inline std::string name_in_messages(std::string_view kind, const Key& key, const Object& parent) {
  return concat(kind, " ", key.ns == parent.ns() ? key.name : key.to_string());
}

}  // namespace davit::detail
