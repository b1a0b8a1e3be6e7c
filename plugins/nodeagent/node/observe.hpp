#pragma once

#include "nodeagent/node/node_context.hpp"
#include "nodeagent/plan/plan.hpp"

namespace nodeagent {

/// Looks at all that a plan for `config` depends on, and changes nothing.
ObservedState observe_node(NodeContext& node, const Journal& journal, const Config& config);

}  // namespace nodeagent
