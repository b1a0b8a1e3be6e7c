#pragma once

#include <davit/context.hpp>
#include <davit/k8s/meta_v1.hpp>
#include <davit/metadata.hpp>
#include <davit/result.hpp>
#include <davit/typed.hpp>

#include <chrono>
#include <optional>
#include <string>
#include <string_view>

namespace davit {

namespace detail {
class Reconciliation;
}

struct KeepOptions {
  /// If this is false, a field that another field manager has changed is an error, and is not taken back.
  bool force = true;
  /// If this is true, the child is created if it is absent, and never changed or repaired after that.
  bool once = false;
  /// If this is false, the operator never deletes the child. If its parent owns it, it still goes with the
  /// parent.
  bool prunable = true;
};

/// Through this class a reconcile says which children its parent should have. When the reconcile returns,
/// **every child that it did not keep is deleted**. So to stop early, use `require` and not `return`: nothing
/// is deleted after a `require` that fails, or after any exception.
class Children {
 public:
  explicit Children(detail::Reconciliation& reconciliation) noexcept : reconciliation_(reconciliation) {}
  Children(const Children&) = delete;
  Children& operator=(const Children&) = delete;
  ~Children() = default;

  /// Makes sure that the child exists with the members that are set, and returns it as it now is, with its
  /// status. Its name and namespace default to the parent's. Of its other metadata, only labels and
  /// annotations are used. Its kind must be declared with `Operator::owns`.
  ///
  /// It sends a server-side apply, unless the child is already as it should be. If an object of that name is
  /// not this parent's child, it leaves that object alone and throws.
  template <detail::KindStruct Child>
  Child keep(const Child& child, const KeepOptions& options = {}) {
    Child stored;
    keep_into(detail::ref_of(stored), detail::ref_of(child), options, false);
    return stored;
  }

  /// Like `keep`, for one of many children that do not depend on each other. If it fails, it returns nothing
  /// and the reconcile goes on, and other children are still pruned. The reconcile then fails, with the first
  /// such error.
  template <detail::KindStruct Child>
  std::optional<Child> try_keep(const Child& child, const KeepOptions& options = {}) {
    Child stored;
    if (!keep_into(detail::ref_of(stored), detail::ref_of(child), options, true)) return std::nullopt;
    return stored;
  }

  /// Returns the labels that each child gets, which are unique to this parent in its namespace. Give them to
  /// a Pod template too. A selector with them matches all of this parent's Pods, so if it has several
  /// workloads, add a label of your own to each.
  [[nodiscard]] Map<std::string> labels() const;
  [[nodiscard]] k8s::LabelSelector selector() const { return {.matchLabels = labels()}; }

  /// Returns an object that the parent refers to, and reconciles the parent again whenever that object
  /// changes. The namespace defaults to the parent's. Its kind must be declared with `Operator::reads`. If
  /// there is no such object, this acts like a `require` that fails.
  template <detail::KindStruct Referenced>
  Referenced read(std::string_view name, std::string_view ns = {}) {
    return typed<Referenced>(read_untyped(Referenced::kind, name, ns, true).value());
  }

  /// Like `read`, for an object that need not exist.
  template <detail::KindStruct Referenced>
  std::optional<Referenced> find(std::string_view name, std::string_view ns = {}) {
    const std::optional<Object> found = read_untyped(Referenced::kind, name, ns, false);
    if (!found) return std::nullopt;
    return typed<Referenced>(*found);
  }

  /// Returns a digest of an object, without its metadata and status. Put it in an annotation of a Pod
  /// template, so that the Pods are replaced when the object changes. A Secret's digest depends on its UID
  /// too, so that someone who can read only the Pods cannot use it to guess a password.
  template <detail::KindStruct Referenced>
  [[nodiscard]] std::string digest(const Referenced& object) const {
    return digest_of(to_json(object));
  }

  /// Unless `is_met` is true, ends the reconcile by throwing `ConditionError`. `Ready` is then False with
  /// this reason and message. The reconcile runs again after a change, or else after a minute.
  void require(bool is_met, std::string_view reason, std::string_view message) const;
  /// Like `require`, with the condition that each child which has been kept so far is ready.
  void require_ready() const;

  /// Reconciles the parent again after `delay` at the latest, even if a `require` fails later.
  template <class Rep, class Period>
  void requeue_after(std::chrono::duration<Rep, Period> delay) {
    requeue_by(davit::requeue_after(delay).requeue_after);
  }

  /// Sets a condition of the parent, with its lastTransitionTime and observedGeneration. It throws for
  /// `Ready`, if the operator keeps that.
  void set_condition(Condition condition);

  /// Returns the parent, for the functions of `Context` that take an `Object`, such as `event`.
  [[nodiscard]] const Object& parent() const noexcept;

 private:
  template <class T>
  static T typed(const Object& object) {
    T value;
    read_object(detail::ref_of(value), object);
    return value;
  }

  static void read_object(detail::Ref value, const Object& object);
  bool keep_into(detail::Ref result, detail::Ref child, const KeepOptions& options, bool goes_on);
  void requeue_by(std::chrono::milliseconds delay);
  std::optional<Object> read_untyped(const Kind& kind, std::string_view name, std::string_view ns,
                                     bool must_exist);
  [[nodiscard]] std::string digest_of(Json object) const;

  detail::Reconciliation& reconciliation_;
};

}  // namespace davit
