// A resize cannot be undone, so the cached objects that led to it are first checked against the API server.
#pragma once

#include "pvcscaling/usage/selected_pvcs.hpp"
#include "pvcscaling/usage/volume_stats.hpp"

#include <string>

namespace pvcscaling {

/// What a decision to resize a PVC was based on. Everything but `stats` may have come from a stale cache.
struct ResizeBasis {
  const davit::Object& inspector;
  const SelectedPvc& selected;
  /// The PVC is not read again, because the resize is conditional on its resourceVersion.
  const davit::Object& pvc;
  const VolumeStats& stats;
};

/// Reads the inspectors and Pods that affect the decision from the API server. Returns why the PVC must not
/// be resized in this poll, or an empty string if those objects match the cached ones.
std::string why_unconfirmed(davit::Context& ctx, const Caches& caches, const ResizeBasis& basis);

}  // namespace pvcscaling
