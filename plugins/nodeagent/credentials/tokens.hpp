#pragma once

#include "nodeagent/node/node_context.hpp"

namespace nodeagent {

/// Writes the token of each Secret in `controllers.token.syncConfigs` to its path, unless the file is equal.
/// A token that cannot be synced keeps its file and does not stop the others. Afterwards this throws, naming
/// each such cause. Any thread may call this. It needs the RBAC permission to get Secrets in kube-system.
void sync_tokens(NodeContext& node);

}  // namespace nodeagent
