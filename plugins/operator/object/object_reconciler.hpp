#pragma once

#include "operator/state/shared_state.hpp"

#include <davit/result.hpp>

namespace kuberik {

/// Reconciles one object for one Movie: adds or removes the Movie's finalizer, starts a Play if one is due,
/// and writes the state of the newest Play to the object's status. `key` comes from `object_key`.
davit::Result reconcile_object(const SharedState& shared, davit::Context& ctx, const davit::Key& key);

}  // namespace kuberik
