#pragma once

#include "state.hpp"

namespace davit::detail {

/// Reconciles or finalizes the parent with that key, and writes its status.
Result reconcile_parent(OperatorState& state, Context& ctx, const Key& key);

/// Returns whether an update of a parent changed only the reason or message of a `Ready` that is False. An
/// error's text can differ at each attempt, and the write of it must not cause a retry with no backoff.
bool changes_only_why_not_ready(const Object& before, const Object& after);

}  // namespace davit::detail
