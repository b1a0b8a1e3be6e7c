#pragma once

#include "sandbox/core/notes.hpp"
#include "sandbox/core/profiles.hpp"
#include "sandbox/core/status.hpp"

#include <davit/context.hpp>

#include <functional>
#include <optional>
#include <set>
#include <string>
#include <string_view>

namespace sandbox {

/// No watch tells when an object without the tracking label goes away or becomes adoptable.
inline constexpr Clock::duration obstacle_recheck = std::chrono::seconds(5);

/// The caches of children hold only objects that have the tracking label.
struct Caches {
  davit::Cache sandboxes;
  davit::Cache pods;
  davit::Cache services;
  davit::Cache claims;
};

/// Says why a Sandbox's Pod must not start yet, or nothing if it may.
using PodGate =
    std::function<std::optional<std::string>(const davit::Context&, const davit::Object& sandbox)>;

/// What the passes over all Sandboxes share.
struct Shared {
  Caches caches;
  Profiles profiles;
  /// It may be empty.
  PodGate gate;
  Backoff backoff;
};

/// One pass over a Sandbox's Pod, Service and volume claims. A child that fails does not stop the others:
/// it becomes a setback in the notes, and its step is skipped until that is due.
class Children {
 public:
  Children(davit::Context& ctx, Shared& shared, const davit::Object& sandbox, Notes& notes);

  /// Makes, adopts, repairs and deletes children as the spec asks.
  Observation converge();
  /// Deletes the Pod and the Service. `seen_before` says that an earlier pass got this far. Otherwise this
  /// pass has just written the Sandbox's status, which proves that its spec is current.
  void shut_down(bool seen_before);

  /// The failure of a step that this pass really tried, or nothing.
  [[nodiscard]] const std::string& fresh_failure() const noexcept { return fresh_failure_; }

 private:
  struct Type {
    davit::Kind kind;
    davit::Cache cache;
  };
  using Edit = std::function<void(Json& child)>;

  bool converge_claims();
  void converge_running_pod(std::optional<davit::Object> pod, bool claims_exist);
  void converge_suspended_pod(std::optional<davit::Object> pod);
  void converge_service();
  std::optional<davit::Object> pod_by_name(bool ask_server);

  std::optional<davit::Object> find(const Type& type, std::string_view name, bool ask_server);
  davit::Object create_or_find(const Type& type, Json desired);
  void remove(const davit::Object& child);
  void confirm_sandbox();
  void mark(Json& child) const;
  [[nodiscard]] std::string obstacle(const davit::Object& child) const;
  davit::Object take_and_repair(const davit::Object& child, const Edit& edit = {});

  bool step(const std::string& name, const std::function<void()>& action);
  Retry& set_back(const std::string& name, std::string_view cause, bool only_looked);
  void forget_unused_setbacks();

  davit::Context& ctx_;
  const Type pods_;
  const Type services_;
  const Type claims_;
  Shared& shared_;
  const davit::Object& sandbox_;
  Notes& notes_;
  const bool was_failing_;
  // A child that is in the way is not in the cache, and would make every create fail.
  const bool was_obstructed_;
  bool sandbox_is_current_ = false;
  std::set<std::string> steps_;
  Observation seen_;
  std::string fresh_failure_;
};

}  // namespace sandbox
