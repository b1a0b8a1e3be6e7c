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

/// No watch tells when an object without the tracking label goes away or becomes adoptable.
inline constexpr Clock::duration name_conflict_recheck = std::chrono::seconds(5);

/// The caches of children hold only objects that have the tracking label.
struct SandboxCaches {
  davit::Cache sandboxes;
  davit::Cache pods;
  davit::Cache services;
  davit::Cache pvcs;
};

/// Says why a Sandbox's Pod must not start yet, or nothing if it may.
using PodGate =
    std::function<std::optional<std::string>(const davit::Context&, const davit::Object& sandbox)>;

/// What the passes over all Sandboxes share.
struct SharedState {
  SandboxCaches caches;
  Profiles profiles;
  /// It may be empty.
  PodGate gate;
  Backoff backoff;
};

/// One pass over a Sandbox's Pod, Service and volume claims. A child that fails does not stop the others:
/// it becomes a setback in the notes, and its step is skipped until that is due.
class ChildReconciler {
 public:
  ChildReconciler(davit::Context& ctx, SharedState& shared, const davit::Object& sandbox,
                  SandboxState& state);

  /// Makes, adopts, repairs and deletes children as the spec asks.
  ObservedState reconcile();
  /// Deletes the Pod and the Service. `already_expired` says that an earlier pass got this far. Otherwise
  /// this pass has just written the Sandbox's status, which proves that its spec is current.
  void shut_down(bool already_expired);

  /// The failure of a step that this pass really tried, or nothing.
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
  // A child that is in the way is not in the cache, and would make every create fail.
  const bool was_blocked_;
  bool sandbox_is_current_ = false;
  std::set<std::string> steps_;
  ObservedState observed_;
  std::string new_failure_;
};

}  // namespace sandbox
