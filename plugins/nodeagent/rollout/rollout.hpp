#pragma once

#include "nodeagent/agent/agent.hpp"

#include <memory>

namespace nodeagent {

/// Declares those of the jobs secretName, labels, serial and staticPods that are on, with their RBAC rules.
void declare_rollout_jobs(davit::Setup& setup, const std::shared_ptr<Agent>& agent);

}  // namespace nodeagent
