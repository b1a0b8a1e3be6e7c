#include "nodeagent/credentials/files.hpp"

#include "nodeagent/base/document.hpp"
#include "nodeagent/credentials/x509.hpp"

namespace nodeagent {

std::string read_required(const RootFs& root, std::string_view path) {
  std::optional<std::string> content = root.read(path, max_small_file_bytes);
  if (!content || content->empty())
    throw Error(Code::Failed, concat(quote(path), content ? " is empty" : " does not exist"));
  return std::move(*content);
}

Kubeconfig::FileReader file_reader(const RootFs& root) {
  return [&root](const std::string& path) { return read_required(root, path); };
}

Kubeconfig read_kubeconfig(const NodeContext& node, std::string_view path) {
  return {parse_document(node.ctx, read_required(node.root, path), path), std::string(path)};
}

std::string read_ca_bundle(const NodeContext& node) {
  try {
    std::string bundle = read_required(node.root, node.settings.agent.ca_file);
    read_certificate(bundle);
    return bundle;
  } catch (const Error& error) {
    throw error.within("apiServer.caFile");
  }
}

}  // namespace nodeagent
