#pragma once

#include "operator/state/shared_state.hpp"

#include <davit/result.hpp>

namespace kuberik {

/// Deletes a Movie's oldest finished Plays until its history limits are met. The newest Play of an object
/// that may still exist is neither counted nor deleted, because without it the object would run again.
davit::Result trim_history(const SharedState& shared, davit::Context& ctx, const davit::Key& key);

}  // namespace kuberik
