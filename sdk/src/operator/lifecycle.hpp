#pragma once

#include "state.hpp"

namespace davit::detail {

/// Reconciles or finalizes the parent with that key, and writes its status.
Result reconcile_parent(OperatorState& state, Context& ctx, const Key& key);

/// Returns false for an update of a parent that changed only why it is not ready. An error's text can differ
/// at each attempt, and the write of it must not cause a retry with no backoff.
bool is_more_than_a_new_cause(const Object& before, const Object& after);

}  // namespace davit::detail
