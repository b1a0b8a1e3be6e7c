// Scrapes volume stats from sidecars and kubelets.
#pragma once

#include "pvcscaling/usage/selected_pvcs.hpp"
#include "pvcscaling/usage/volume_stats.hpp"

#include <map>
#include <string>

namespace pvcscaling {

using ScrapeResults = std::map<davit::Key, ScrapeResult>;

/// Returns the URL of the Pod's sidecar, or an empty string if the Pod has no sidecar or no IP address yet.
std::string sidecar_url(const MountingPod& mounting_pod);

// Both functions return a result for every selected PVC. A sidecar or kubelet that fails affects only its own
// PVCs, and increments the counter `errors`.

ScrapeResults scrape_sidecars(davit::Context& ctx, const SelectedPvcs& selected_pvcs, davit::Metric errors);
ScrapeResults scrape_kubelets(davit::Context& ctx, const SelectedPvcs& selected_pvcs, davit::Metric errors);

}  // namespace pvcscaling
