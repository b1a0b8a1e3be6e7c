// Reads credentials from the node's files.
#pragma once

#include "nodeagent/credentials/kubeconfig.hpp"
#include "nodeagent/node/node_context.hpp"

#include <string>
#include <string_view>

namespace nodeagent {

/// Throws if the file does not exist or is empty.
std::string read_required(const RootFs& root, std::string_view path);

Kubeconfig::FileReader file_reader(const RootFs& root);

Kubeconfig read_kubeconfig(const NodeContext& node, std::string_view path);

/// Returns the bytes of the file `apiServer.caFile`. Throws unless it holds a certificate.
std::string read_ca_bundle(const NodeContext& node);

}  // namespace nodeagent
