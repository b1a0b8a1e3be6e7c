#pragma once

#include "operator/state/shared_state.hpp"

#include <davit/result.hpp>

namespace kuberik {

/// Takes a Play one step further: makes its ConfigMaps and claims, starts the Jobs that are due, and records
/// what has ended.
davit::Result reconcile_play(const SharedState& shared, davit::Context& ctx, const davit::Key& key);

}  // namespace kuberik
