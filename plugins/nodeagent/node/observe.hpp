#pragma once

#include "nodeagent/node/node_context.hpp"
#include "nodeagent/plan/plan.hpp"

namespace nodeagent {

/// Reads the state of all the files and units that a plan for `config` depends on. It changes nothing.
ObservedState observe_node(NodeContext& node, const Journal& journal, const Config& config);

}  // namespace nodeagent
