#pragma once

#include "nodeagent/agent/agent.hpp"

#include <memory>

namespace nodeagent {

/// Declares those of the jobs tokens and certificate that are on, with their RBAC rules.
void declare_credentials_jobs(davit::Setup& setup, const std::shared_ptr<Agent>& agent);

}  // namespace nodeagent
