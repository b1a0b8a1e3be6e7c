// Finds the PVCs that an inspector selects, and the Pods that mount them.
#pragma once

#include "pvcscaling/api/caches.hpp"
#include "pvcscaling/api/names.hpp"

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace pvcscaling {

/// A Pod that mounts a selected PVC, and whose phase is neither Succeeded nor Failed.
struct MountingPod {
  davit::Object pod;
  std::string ip;
  std::string node;
  bool has_sidecar = false;
  /// The names of the Pod's PVCs, up to `max_pvcs_per_pod`.
  std::vector<std::string> pvcs;
  bool has_too_many_pvcs = false;
};

struct SelectedPvc {
  /// The Pods are sorted oldest first. Only the oldest Pod's annotations override the policy.
  std::vector<std::shared_ptr<const MountingPod>> mounting_pods;
  /// The "NAMESPACE/NAME" of an older inspector that also selects the PVC, or an empty string.
  std::string conflicting_inspector;
  /// Whether the inspector's `claimSelector` matches the PVC.
  bool matched_by_selector = false;
};

using SelectedPvcs = std::map<davit::Key, SelectedPvc>;

/// Parses an object without keeping the result. `Object::json()` would keep the parsed JSON in memory with
/// the handle, and a poll can hold thousands of Pods.
Json parse_uncached(const davit::Object& object);

/// Returns the PVCs of the enabled Pods that name the inspector, and the PVCs that its `claimSelector`
/// matches. It reads only caches, so the result may be stale.
SelectedPvcs select_pvcs(const davit::Context& ctx, const Caches& caches, const davit::Object& inspector);

/// Returns whether the inspector's `claimSelector` matches the PVC. The selector applies only with the source
/// Kubelet, and only in the inspector's namespace.
bool selector_matches(const davit::Object& inspector, const davit::Object& pvc);

/// Returns the "NAMESPACE/NAME" of the oldest of `others` that is older than `inspector` and also selects the
/// PVC, or an empty string.
std::string find_conflicting_inspector(const davit::Context& ctx, const Caches& caches,
                                       const davit::Object& inspector, const davit::Key& pvc,
                                       std::vector<davit::Object> others);

/// Returns whether `current` has the same UID and generation as `seen`, and is not being deleted.
bool is_same_spec(const std::optional<davit::Object>& current, const davit::Object& seen);

// These two are the index functions of the Pod cache. They run for every watched Pod, so they search its JSON
// string first and parse only the Pods that can match.
std::vector<davit::Key> inspectors_of(const davit::Object& pod);
std::vector<davit::Key> pvcs_of(const davit::Object& pod);

}  // namespace pvcscaling
