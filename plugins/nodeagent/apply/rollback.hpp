#pragma once

#include "nodeagent/node/node_context.hpp"
#include "nodeagent/node/state_directory.hpp"
#include "nodeagent/plan/plan.hpp"

namespace nodeagent {

/// Adds the current state of each file and unit that the plan changes to `journal.snapshot`. Items that an
/// earlier sync of the same update has saved are kept as they are.
void take_snapshot(NodeContext& node, const Plan& plan, const AppliedState& before, Journal& journal);

/// Restores the files and the enablement of units from the snapshot. The reload and the unit jobs are left
/// pending in the journal. It is safe to run again after a failure or crash at any point.
void roll_back(NodeContext& node, StateDirectory& state);

}  // namespace nodeagent
