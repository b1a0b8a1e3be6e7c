// The job labels sets the Node's role and zone labels, which a kubelet may not or cannot set.
#pragma once

#include "nodeagent/agent/agent.hpp"

namespace nodeagent {

/// Returns the labels to set, given those that the Node has. `document` is the OperatingSystemConfig, or null
/// if there is no valid one, and `zone` is the content of the zone file.
Json missing_labels(const Json& current, const Json& document, std::string_view zone);

davit::Result label_node(Agent& agent, NodeContext& node);

}  // namespace nodeagent
