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
  std::optional<Object> read(const Kind& kind, std::string_view name, std::string_view ns, bool must_exist);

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
  /// The first error of `keep` or `try_keep`. The reconcile fails with it at its end, if it has not already.
  std::exception_ptr deferred_error;
  /// If this is true nothing is pruned, since a reconcile that caught the error may have skipped other
  /// children.
  bool keep_has_thrown = false;
  std::optional<std::chrono::milliseconds> requeue_delay;
  std::vector<Condition> conditions;

 private:
  [[nodiscard]] const OwnedKind& owned_kind(const Kind& kind) const;
  /// Throws `NameTaken` unless this object, which the parent does not own, is its child all the same.
  void require_annotated_as_child(const Object& existing) const;
  /// A webhook or the API server may store a field in another form than was applied. This returns whether
  /// `stored` is as the last apply of `desired` left it, and if so remembers that for the next reconcile.
  bool is_as_last_applied(const Json& desired, const Object& stored);
  [[nodiscard]] Json with_preconditions(Json desired, const std::optional<Object>& existing,
                                        bool was_read) const;
  Object apply(const Json& desired, const std::string& name, const KeepOptions& options);
  /// Returns what `read` found for that object in this reconcile, or null if it was not asked.
  std::optional<Object>* find_read(const Kind& kind, const Key& key);
  void note_health(const Object& child, const OwnedKind& owned);
  [[nodiscard]] bool is_prunable(const Object& child, const OwnedKind& owned) const;
  /// Throws a conflict unless the parent and everything that was read are current.
  void confirm_inputs();

  Memory& earlier_;
  Memory current_;
  /// The kinds and keys of the children that were kept.
  std::set<std::pair<const OwnedKind*, Key>> kept_;
  bool keeps_unowned_ = false;
  /// Whether the reconcile has read or kept a Secret, whose values it may have put into another child.
  bool knows_secrets_ = false;
};

}  // namespace davit::detail
