// The check with the API server that comes before a resize, which cannot be undone.
#pragma once

#include "pvcscaling/usage/selected_pvcs.hpp"
#include "pvcscaling/usage/volume_stats.hpp"

#include <string>

namespace pvcscaling {

/// What a decision to resize a PVC was based on. All but the reading may have come from a late cache.
struct ResizeBasis {
  const davit::Object& inspector;
  const SelectedPvc& selected;
  /// It is not read again, because the resize is conditional on its resourceVersion.
  const davit::Object& pvc;
  const VolumeStats& stats;
};

/// Reads the inspectors and the Pods that bear on the decision from the API server. Returns why the PVC must
/// be left alone in this pass, or nothing if they are as the caches had them.
std::string why_unconfirmed(davit::Context& ctx, const Caches& caches, const ResizeBasis& basis);

}  // namespace pvcscaling
