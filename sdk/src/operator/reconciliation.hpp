#pragma once

#include "state.hpp"

#include <exception>
#include <set>

namespace davit::detail {

/// The error for an object that has the name of a child and is not one.
class NameTaken : public Error {
 public:
  explicit NameTaken(const std::string& message) : Error(Code::Failed, message) {}
};

/// One reconcile of one parent: the children that it keeps, and the objects that it reads.
class Reconciliation {
 public:
  Reconciliation(OperatorState& operator_state, Context& context, Object object);

  Object keep(Ref child, const KeepOptions& options);
  std::optional<Object> follow(const Kind& kind, std::string_view name, std::string_view ns, bool must_exist);

  /// Deletes the children that were not kept.
  void prune();
  /// Deletes the children that the garbage collector will not, and removes the finalizer that stands for
  /// them.
  void release_unowned_children();
  /// Replaces what the operator remembers of the parent. Unless the reconcile ran to its end, this also keeps
  /// what it knew of the children that were not reached.
  void remember(bool is_complete);

  OperatorState& state;
  Context& ctx;
  /// This is replaced by the result of each write to it.
  Object parent;
  /// Why the first child that has failed is not ready, or else the first that is not ready.
  std::optional<ConditionError> unready;
  std::exception_ptr deferred_error;
  std::optional<std::chrono::milliseconds> requeue_delay;
  std::vector<Condition> conditions;

 private:
  [[nodiscard]] const OwnedKind& owned_kind(const Kind& kind) const;
  /// Throws unless the parent may apply this object. Returns whether that would adopt it.
  [[nodiscard]] bool check_claim(const Object& existing) const;
  Object apply(Json desired, const std::optional<Object>& existing, const KeepOptions& options);
  void note_health(const Object& child, const OwnedKind& owned);
  [[nodiscard]] bool is_prunable(const Object& child, const OwnedKind& owned) const;
  /// Throws a conflict unless the parent and everything that was read are current.
  void confirm_inputs();

  Memory& earlier_;
  Memory current_;
  /// The kinds and keys of the children that were kept.
  std::set<std::pair<const OwnedKind*, Key>> kept_;
  bool keeps_unowned_ = false;
};

}  // namespace davit::detail
