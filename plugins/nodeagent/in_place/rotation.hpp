// Renews the node's credentials after the cluster has rotated its ServiceAccount signing key or its CAs.
#pragma once

#include "nodeagent/in_place/progress.hpp"

#include <optional>

namespace nodeagent {

/// Does the tasks that concern credentials. Returns nothing once none is left.
std::optional<Wait> rotate_credentials(NodeContext& node, Progress& progress);

/// Takes a bootstrap of the kubelet that has begun one step further. Returns nothing if none is in progress
/// any more. No sync may run until then, because it would delete the kubelet's bootstrap kubeconfig.
std::optional<Wait> continue_kubelet_bootstrap(NodeContext& node, Progress& progress);

}  // namespace nodeagent
