#pragma once

#include "operator/state/shared_state.hpp"

#include <davit/result.hpp>

namespace kuberik {

/// For an `object_key`: keeps the Movie's finalizer, starts the Play that is due, and reports on the newest.
davit::Result reconcile_object(const SharedState& shared, davit::Context& ctx, const davit::Key& key);

}  // namespace kuberik
