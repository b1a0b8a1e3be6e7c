#pragma once

#include "operator/state/studio.hpp"

#include <davit/result.hpp>

namespace kuberik {

/// Takes a Play one step further: makes its ConfigMaps and claims, starts the Jobs that are due, and records
/// what has ended.
davit::Result reconcile_play(const Studio& studio, davit::Context& ctx, const davit::Key& key);

}  // namespace kuberik
