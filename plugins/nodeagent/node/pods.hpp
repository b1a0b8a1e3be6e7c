#pragma once

#include "nodeagent/node/node_context.hpp"

#include <vector>

namespace nodeagent {

/// The kind for RBAC rules on a Node's Pods. It is marked as cluster-scoped so that the rules go into the
/// ClusterRole, whichever namespaces the host watches.
inline constexpr davit::Kind pods_of_all_namespaces{"v1", "Pod", "pods", true};

/// Lists the Pods of the Node, which must exist, from the API server.
inline std::vector<davit::Object> fetch_pods(NodeContext& node, std::string_view label_selector = {}) {
  return node.ctx.fetch_all(
      davit::kinds::pod,
      {.labels = label_selector, .fields = concat("spec.nodeName=", node.object.value().name())});
}

}  // namespace nodeagent
