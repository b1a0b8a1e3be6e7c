#pragma once

#include "nodeagent/node/node_context.hpp"

#include <string>

namespace nodeagent {

/// Asks containerd for its version once, for at most 10 s. Returns why containerd is not healthy, or an empty
/// string.
std::string check_containerd(NodeContext& node);

/// Waits until containerd, which has just been restarted, serves CRI. Returns why it does not, or an empty
/// string. The state of its unit is not enough: containerd keeps running when its CRI plugin fails to load.
///
/// There is nothing to wait for if containerd's config disables CRI, or if the unit runs some other program.
std::string await_cri(NodeContext& node);

}  // namespace nodeagent
