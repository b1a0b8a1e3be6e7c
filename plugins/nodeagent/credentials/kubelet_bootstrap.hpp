// Makes the kubelet request a new client certificate, by TLS bootstrapping with its old one. Each function
// may be called again after a crash at any point inside it. Only one thread at a time may call them.
#pragma once

#include "nodeagent/node/node_context.hpp"

#include <string>

namespace nodeagent {

/// Writes kubeconfig-bootstrap with `apiServer.server` and `apiServer.caFile`, moves kubeconfig-real and pki
/// aside, and restarts the kubelet. Throws before it changes anything if an input is missing. A repeat keeps
/// what is already aside.
void begin_kubelet_bootstrap(NodeContext& node);

/// Looks once. Returns an empty string if the kubelet is healthy and has a new certificate that
/// authenticates, and otherwise the cause.
std::string check_kubelet_bootstrap(NodeContext& node);

/// Deletes the old credentials and kubeconfig-bootstrap.
void finish_kubelet_bootstrap(NodeContext& node);

/// Puts the old credentials back and restarts the kubelet, wherever `begin_kubelet_bootstrap` stopped. It
/// leaves the kubelet alone if no bootstrap is in progress.
void undo_kubelet_bootstrap(NodeContext& node);

}  // namespace nodeagent
