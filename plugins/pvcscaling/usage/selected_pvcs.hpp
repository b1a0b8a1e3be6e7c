// Which claims an inspector looks after, and through which Pods.
#pragma once

#include "pvcscaling/api/caches.hpp"
#include "pvcscaling/api/names.hpp"

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace pvcscaling {

/// A Pod that has not finished, and uses enrolled claims.
struct MountingPod {
  davit::Object pod;
  std::string ip;
  std::string node;
  bool has_sidecar = false;
  /// The names of its claims, up to `max_pvcs_per_pod`.
  std::vector<std::string> pvcs;
  bool has_too_many_pvcs = false;
};

struct SelectedPvc {
  /// Oldest first. The annotations of that one apply.
  std::vector<std::shared_ptr<const MountingPod>> mounting_pods;
  /// An older inspector that enrols the claim too, or nothing.
  std::string conflicting_inspector;
  /// Whether the inspector's `claimSelector` matches the claim.
  bool matched_by_selector = false;
};

using SelectedPvcs = std::map<davit::Key, SelectedPvc>;

/// Parses an object without keeping the result. `Object::json()` would keep the parsed JSON in memory with
/// the handle, and a poll can hold thousands of Pods.
Json parse_uncached(const davit::Object& object);

/// Reads only caches.
SelectedPvcs select_pvcs(const davit::Context& ctx, const Caches& caches, const davit::Object& inspector);

/// Whether the inspector's `claimSelector` enrols the claim.
bool selector_matches(const davit::Object& inspector, const davit::Object& pvc);

/// The oldest of `others` that is older than `inspector` and also enrols the claim, or nothing.
std::string find_conflicting_inspector(const davit::Context& ctx, const Caches& caches,
                                       const davit::Object& inspector, const davit::Key& pvc,
                                       std::vector<davit::Object> others);

/// Whether `current` is the inspector that was `seen`, with the same spec, and is not being deleted.
bool is_same_spec(const std::optional<davit::Object>& current, const davit::Object& seen);

// For the indexes of Pods. Every Pod of the cluster passes through these, so most are not even parsed.
std::vector<davit::Key> inspectors_of(const davit::Object& pod);
std::vector<davit::Key> pvcs_of(const davit::Object& pod);

}  // namespace pvcscaling
