// Asking sidecars and kubelets how full volumes are.
#pragma once

#include "pvcscaling/usage/enrolment.hpp"
#include "pvcscaling/usage/readings.hpp"

#include <map>
#include <string>

namespace pvcscaling {

using Findings = std::map<davit::Key, Finding>;

/// Where the Pod's sidecar answers, or nothing if it has none or no IP address yet.
std::string sidecar_url(const Holder& holder);

// Each gives a finding for every claim. A source that fails affects only its own claims, and counts
// in `errors`.

Findings ask_sidecars(davit::Context& ctx, const Enrolment& enrolment, davit::Metric errors);
Findings ask_kubelets(davit::Context& ctx, const Enrolment& enrolment, davit::Metric errors);

}  // namespace pvcscaling
