#pragma once

#include "sandbox/core/profiles.hpp"
#include "sandbox/core/sandbox_state.hpp"
#include "sandbox/core/status.hpp"

#include <davit/context.hpp>

#include <functional>
#include <optional>
#include <set>
#include <string>
#include <string_view>

namespace sandbox {

/// How often to recheck an object that has the name of a Sandbox's child. If that object lacks the tracking
/// label it is not watched, so no event reports that it was deleted or became adoptable.
inline constexpr Clock::duration name_conflict_recheck = std::chrono::seconds(5);

/// The Sandbox controller's caches. Those of Pods, Services and PVCs hold only objects that have the tracking
/// label.
struct SandboxCaches {
  davit::Cache sandboxes;
  davit::Cache pods;
  davit::Cache services;
  davit::Cache pvcs;
};

/// Returns the reason why a Sandbox's Pod must not be created yet, or nothing if it may be created.
using PodGate =
    std::function<std::optional<std::string>(const davit::Context&, const davit::Object& sandbox)>;

/// The state that the reconciles of all Sandboxes share.
struct SharedState {
  SandboxCaches caches;
  Profiles profiles;
  /// The gate is empty unless the extensions are enabled.
  PodGate gate;
  Backoff backoff;
};

/// Reconciles the Pod, Service and PVCs of one Sandbox, once. Each child is handled in a step of its own, and
/// a step that fails does not stop the others. The failure is recorded in `SandboxState`, and later
/// reconciles skip that step until its retry is due.
class ChildReconciler {
 public:
  ChildReconciler(davit::Context& ctx, SharedState& shared, const davit::Object& sandbox,
                  SandboxState& state);

  /// Creates, adopts, updates and deletes children to match the Sandbox's spec.
  ObservedState reconcile();
  /// Deletes the Pod and the Service of an expired Sandbox. `already_expired` means that an earlier reconcile
  /// wrote the expired status. If it is false, the caller has just written that status, which proves that its
  /// copy of the Sandbox is current.
  void shut_down(bool already_expired);

  /// Returns the failure of a step that ran in this reconcile, or an empty string. Skipped steps do not
  /// count.
  [[nodiscard]] const std::string& new_failure() const noexcept { return new_failure_; }

 private:
  struct ChildKind {
    davit::Kind kind;
    davit::Cache cache;
  };
  using Edit = std::function<void(Json& child)>;

  bool reconcile_pvcs();
  void reconcile_running_pod(std::optional<davit::Object> pod, bool pvcs_exist);
  void reconcile_suspended_pod(std::optional<davit::Object> pod);
  void reconcile_service();
  std::optional<davit::Object> pod_by_name(bool ask_api_server);

  std::optional<davit::Object> find(const ChildKind& child_kind, std::string_view name, bool ask_api_server);
  davit::Object create_or_find(const ChildKind& child_kind, Json desired);
  void remove(const davit::Object& child);
  void confirm_sandbox();
  void add_tracking_metadata(Json& child) const;
  [[nodiscard]] std::string name_conflict(const davit::Object& child) const;
  davit::Object adopt_and_update(const davit::Object& child, const Edit& edit = {});

  bool run_step(const std::string& name, const std::function<void()>& action);
  Retry& record_failure(const std::string& name, std::string_view cause, bool is_blocked);
  void drop_obsolete_failures();

  davit::Context& ctx_;
  const ChildKind pods_;
  const ChildKind services_;
  const ChildKind pvcs_;
  SharedState& shared_;
  const davit::Object& sandbox_;
  SandboxState& state_;
  const bool was_failing_;
  // Whether a name conflict may have blocked an earlier reconcile. The conflicting object may not be in the
  // cache, and every create would fail, so children are then looked up on the API server first.
  const bool was_blocked_;
  const bool had_pod_;
  bool sandbox_is_current_ = false;
  std::set<std::string> steps_;
  ObservedState observed_;
  std::optional<davit::Object> observed_pod_;
  std::string new_failure_;
};

}  // namespace sandbox
