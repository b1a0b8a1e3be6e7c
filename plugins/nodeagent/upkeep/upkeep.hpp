#pragma once

#include "nodeagent/agent/agent.hpp"

#include <memory>

namespace nodeagent {

/// Declares those of the jobs heartbeat, restart, health, units and hostname that are on, with their RBAC
/// rules.
void declare_upkeep_jobs(davit::Setup& setup, const std::shared_ptr<Agent>& agent);

}  // namespace nodeagent
