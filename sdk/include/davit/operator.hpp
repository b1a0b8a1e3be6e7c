/// Operators: controllers that keep the children of a parent, written with generated types. See `Operator`.
#pragma once

#include <davit/children.hpp>
#include <davit/condition_error.hpp>
#include <davit/names.hpp>
#include <davit/plugin.hpp>
#include <davit/typed.hpp>

#include <concepts>
#include <functional>
#include <memory>
#include <string_view>
#include <utility>

namespace davit {

namespace detail {

struct OperatorState;

/// What an operator needs to know of its parent's type.
struct ParentType {
  Kind kind;
  /// This is empty unless the plugin installs the CRD.
  std::string_view crd{};
  bool has_spec = false;
  /// True if the kind has the status subresource. The next two say which members its status has.
  bool has_status = false;
  bool has_conditions = false;
  bool has_observed_generation = false;
  /// Throws if an object does not fit the type.
  void (*check_fit)(const Json&) = nullptr;
  /// Returns a status without the fields that the type lacks. It is null for a type with no status.
  Json (*known_part_of_status)(const Json&) = nullptr;
};

/// The part of `Operator` that does not depend on the parent's type.
class UntypedOperator {
 public:
  using Reconcile = std::function<void(Context&, const Json& parent, Json& status, Children&)>;
  using Finalize = std::function<void(Context&, const Json& parent)>;

  UntypedOperator(Setup& setup, Instance& instance, std::string_view name, const ParentType& parent,
                  Reconcile reconcile, bool takes_status, const ControllerOptions& options);

  void own(const Kind& kind, bool has_conditions);
  void prune(const Kind& kind);
  void read(const Kind& kind);
  void finalize(std::string_view finalizer, Finalize action);
  void mutate(Mutator mutator);
  void validate(Validator validator);
  [[nodiscard]] ControllerSetup controller() const { return controller_; }

 private:
  Setup& setup_;
  std::shared_ptr<OperatorState> state_;
  ControllerSetup controller_;
};

template <class Parent, class Reconcile, class Status>
concept TakesAsStatus = std::invocable<const Reconcile&, Context&, const Parent&, Status, Children&>;

template <class Parent, class Reconcile>
concept TakesStatus = TakesAsStatus<Parent, Reconcile, decltype(Parent::status)&>;

template <class T>
concept HasSpec = requires(const T& object) { object.spec; };
template <class T>
concept HasStatus = T::has_status_subresource && requires(const T& object) { object.status; };
template <class T>
concept HasConditions = requires(const T& object) { object.status.conditions; };
template <class T>
concept HasObservedGeneration = requires(const T& object) { object.status.observedGeneration; };
template <class T>
concept HasCrd = requires { T::crd; };

template <class Parent>
constexpr ParentType parent_type() {
  ParentType type{.kind = Parent::kind, .has_spec = HasSpec<Parent>};
  type.check_fit = [](const Json& object) { from_json<Parent>(object); };
  if constexpr (HasCrd<Parent>) type.crd = Parent::crd;
  if constexpr (HasStatus<Parent>) {
    using Status = decltype(Parent::status);
    type.has_status = true;
    type.has_conditions = std::same_as<Status, Json> || HasConditions<Parent>;
    type.has_observed_generation = std::same_as<Status, Json> || HasObservedGeneration<Parent>;
    type.known_part_of_status = [](const Json& status) { return to_json(from_json<Status>(status)); };
  }
  return type;
}

/// Calls `action`. Then copies the changes to `typed` into `status`, even if `action` throws.
void record_status(Json& status, Ref typed, const std::function<void()>& action);

}  // namespace detail

/// Declares an operator, with its CRD, watches, RBAC rules and webhooks. `Setup::operates` returns one.
///
///     void reconcile(Context& ctx, const WebApp& app, WebApp::Status& status, Children& out);
///
///     setup.operates<WebApp>("webapp", reconcile).owns<Deployment, Service>().reads<Secret>();
///
/// The reconcile is not called for a parent that is being deleted. `status` starts as the stored status, and
/// the changes to it are written even if the reconcile throws. A reconcile that sets no status may leave that
/// parameter out. The first operator of one of the plugin's own CRDs sets `status.observedGeneration` and the
/// `Ready` condition, if the CRD has them.
///
/// The name is that of the controller and of its field manager, and the children's labels have it. So it must
/// never change once the operator has run.
template <class Parent>
class Operator {
 public:
  explicit Operator(detail::UntypedOperator untyped) : untyped_(std::move(untyped)) {}

  /// Declares the kinds that the reconcile passes to `Children::keep`. Only this operator's children are
  /// cached.
  template <detail::KindStruct... Child>
  Operator& owns() {
    (untyped_.own(Child::kind, detail::HasConditions<Child>), ...);
    return *this;
  }

  /// Like `owns`, and lets the operator delete children of a kind that holds data: PersistentVolumeClaim,
  /// PersistentVolume or Namespace. With `owns` alone, such a child stays when it is no longer kept.
  template <detail::KindStruct... Child>
  Operator& prunes() {
    owns<Child...>();
    (untyped_.prune(Child::kind), ...);
    return *this;
  }

  /// Declares the kinds that the reconcile passes to `Children::read` and `Children::find`. Only their
  /// metadata is cached, and the objects that are read.
  template <detail::KindStruct... Referenced>
  Operator& reads() {
    (untyped_.read(Referenced::kind), ...);
    return *this;
  }

  /// Adds a finalizer to each parent before its first reconcile. When the parent is deleted, this calls
  /// `void action(Context&, const Parent&)` until it returns without throwing, and then removes the
  /// finalizer. The action may be called again after it has succeeded, and for a parent whose reconcile never
  /// did.
  template <class Action>
  Operator& finalizer(std::string_view name, Action action) {
    untyped_.finalize(name, [action = std::move(action)](Context& ctx, const Json& parent) {
      action(ctx, from_json<Parent>(parent));
    });
    return *this;
  }

  // The two webhooks are called for a create, and for an update that changes the spec. So neither a rule that
  // is newer than the object nor an outage of the host blocks the removal of a finalizer. For a kind with no
  // spec, they are called for each update until the object is being deleted.

  /// Adds a mutating webhook, which calls `void fill(Context&, Parent&)`.
  template <class Fill>
  Operator& defaults(Fill fill) {
    static_assert(
        std::invocable<const Fill&, Context&, Parent&> && !std::invocable<const Fill&, Context&, Parent>,
        "a function for defaults is void(Context&, Parent&)");
    untyped_.mutate([fill = std::move(fill)](Context& ctx, const Review&, Json& object) {
      edit_as<Parent>(object, [&](Parent& parent) { fill(ctx, parent); });
      return allow();
    });
    return *this;
  }

  /// Adds a validating webhook, which calls `Verdict check(Context&, const Parent&, const Parent* old)`.
  /// `old` is null for a create, and for a stored object that does not fit its type, so that a user can
  /// correct that.
  template <class Check>
  Operator& validates(Check check) {
    static_assert(std::is_invocable_r_v<Verdict, const Check&, Context&, const Parent&, const Parent*>,
                  "a check is Verdict(Context&, const Parent&, const Parent* old)");
    untyped_.validate([check = std::move(check)](Context& ctx, const Review& review) -> Verdict {
      Parent old;
      const bool has_old =
          !review.old_object().is_null() && detail::try_read(detail::ref_of(old), review.old_object());
      return check(ctx, from_json<Parent>(review.object()), has_old ? &old : nullptr);
    });
    return *this;
  }

  /// Returns the controller, to add other triggers to it.
  [[nodiscard]] ControllerSetup controller() const { return untyped_.controller(); }

 private:
  detail::UntypedOperator untyped_;
};

template <class Parent, class Reconcile>
auto Setup::operates(std::string_view name, Reconcile reconcile, const ControllerOptions& options) {
  const auto untyped = [reconcile = std::move(reconcile)](Context& ctx, const Json& object, Json& stored,
                                                          Children& out) {
    const auto parent = from_json<Parent>(object);
    if constexpr (detail::TakesStatus<Parent, Reconcile>) {
      static_assert(detail::HasStatus<Parent>,
                    "to write a status, the CRD needs `subresources: {status: {}}`");
      static_assert(!detail::TakesAsStatus<Parent, Reconcile, decltype(Parent::status)>,
                    "a reconcile must take its status as `Parent::Status&`, or its changes would be lost");
      auto status = parent.status;
      const auto run = [&] { return reconcile(ctx, parent, status, out); };
      static_assert(std::is_void_v<decltype(run())>, "a reconcile returns void; see Children::requeue_after");
      detail::record_status(stored, detail::ref_of(status), run);
    } else {
      static_assert(std::invocable<const Reconcile&, Context&, const Parent&, Children&>,
                    "a reconcile is void(Context&, const Parent&, Parent::Status&, Children&), or that "
                    "without the status");
      static_assert(std::is_void_v<decltype(reconcile(ctx, parent, out))>,
                    "a reconcile returns void; see Children::requeue_after");
      reconcile(ctx, parent, out);
    }
  };
  return Operator<Parent>({*this, instance_, name, detail::parent_type<Parent>(), untyped,
                           detail::TakesStatus<Parent, Reconcile>, options});
}

}  // namespace davit
