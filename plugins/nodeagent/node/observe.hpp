#pragma once

#include "nodeagent/node/node_context.hpp"
#include "nodeagent/plan/plan.hpp"

namespace nodeagent {

/// Fills in the bytes of the files that come from Secrets.
void read_secrets(davit::Context& ctx, Config& config);

/// Looks at all that a plan for `config` depends on, and changes nothing.
ObservedState observe_node(NodeContext& node, const Journal& journal, const Config& config);

}  // namespace nodeagent
