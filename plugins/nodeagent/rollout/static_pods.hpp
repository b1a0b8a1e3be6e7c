// The job staticPods keeps a config from counting as applied until the kubelet runs its static Pods.
#pragma once

#include "nodeagent/agent/wait.hpp"
#include "nodeagent/node/node_context.hpp"

#include <optional>
#include <string>
#include <vector>

namespace nodeagent {

/// Returns how the Node's mirror Pods differ from the manifests, or an empty string if they match and are
/// Ready. Both lists hold only Pods with the label static-pod=true.
std::string compare_static_pods(const std::vector<Json>& manifests, const std::vector<Json>& mirrors,
                                std::string_view node_name);

/// The config must have been applied, and the Node must exist.
std::optional<Wait> check_static_pods(NodeContext& node, const Config& config);

}  // namespace nodeagent
