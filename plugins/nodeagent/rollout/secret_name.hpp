// The job secretName follows the Secret that a label of the Node names.
#pragma once

#include "nodeagent/agent/agent.hpp"

#include <cstdint>

namespace nodeagent {

enum class NameChange : std::uint8_t { None, Switch, Invalid };

/// `label` is the value of the Node's label, which is empty if there is no such label.
NameChange judge_secret_name(std::string_view label, std::string_view current);

/// Returns whether the job is about to make the agent exit, so that the old Secret must not be applied.
bool is_leaving_secret(const NodeContext& node);

/// Records a new name in the state directory and exits. The next process watches that Secret.
davit::Result follow_secret_name(Agent& agent, NodeContext& node);

}  // namespace nodeagent
