// Asking sidecars and kubelets how full volumes are.
#pragma once

#include "pvcscaling/usage/selected_pvcs.hpp"
#include "pvcscaling/usage/volume_stats.hpp"

#include <map>
#include <string>

namespace pvcscaling {

using ScrapeResults = std::map<davit::Key, ScrapeResult>;

/// Where the Pod's sidecar answers, or nothing if it has none or no IP address yet.
std::string sidecar_url(const MountingPod& mounting_pod);

// Each gives a finding for every claim. A source that fails affects only its own claims, and counts
// in `errors`.

ScrapeResults scrape_sidecars(davit::Context& ctx, const SelectedPvcs& selected_pvcs, davit::Metric errors);
ScrapeResults scrape_kubelets(davit::Context& ctx, const SelectedPvcs& selected_pvcs, davit::Metric errors);

}  // namespace pvcscaling
