#pragma once

#include "nodeagent/node/site.hpp"
#include "nodeagent/node/state.hpp"
#include "nodeagent/plan/plan.hpp"

namespace nodeagent {

/// Adds to `journal.undo` how all that the plan touches is now, unless an earlier pass of this update has.
void prepare_undo(Site& site, const Plan& plan, const Ledger& before, Journal& journal);

/// Puts back files and enablement, and leaves the reload and the jobs owed. It can be begun again at any
/// point.
void undo_update(Site& site, State& state);

}  // namespace nodeagent
