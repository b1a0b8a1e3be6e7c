#pragma once

#include "nodeagent/node/node_context.hpp"

#include <string>

namespace nodeagent {

/// Asks the kubelet's health endpoint once, for at most 10 s. Returns why the kubelet is not healthy, or an
/// empty string.
std::string check_kubelet(NodeContext& node);

}  // namespace nodeagent
