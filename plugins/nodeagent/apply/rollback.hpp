#pragma once

#include "nodeagent/node/node_context.hpp"
#include "nodeagent/node/state_directory.hpp"
#include "nodeagent/plan/plan.hpp"

namespace nodeagent {

/// Adds to `journal.snapshot` how all that the plan touches is now, unless an earlier pass of this update
/// has.
void take_snapshot(NodeContext& node, const Plan& plan, const AppliedState& before, Journal& journal);

/// Puts back files and enablement, and leaves the reload and the jobs owed. It can be begun again at any
/// point.
void roll_back(NodeContext& node, StateDirectory& state);

}  // namespace nodeagent
