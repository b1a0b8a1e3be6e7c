#pragma once

#include "nodeagent/agent/agent.hpp"

#include <memory>

namespace nodeagent {

/// Declares the controller that reads the Secret and the Node, decides which revision to apply, runs a sync
/// and updates the Node. Its only key is the Secret's, so only one sync runs at a time.
void declare_sync(davit::Setup& setup, const std::shared_ptr<Agent>& agent);

}  // namespace nodeagent
