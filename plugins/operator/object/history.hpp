#pragma once

#include "operator/state/shared_state.hpp"

#include <davit/result.hpp>

namespace kuberik {

/// Deletes the oldest finished Plays of a Movie, down to its limits. The newest Play of an object that may
/// still exist is left out of it, because without that record the object would run again.
davit::Result trim_history(const SharedState& shared, davit::Context& ctx, const davit::Key& key);

}  // namespace kuberik
