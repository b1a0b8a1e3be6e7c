#include "nodeagent/agent/revision.hpp"

#include "nodeagent/base/document.hpp"
#include "nodeagent/base/path.hpp"
#include "nodeagent/config/in_place_spec.hpp"

#include <davit/base64.hpp>
#include <davit/metadata.hpp>

namespace nodeagent {
namespace {

// The agent refuses to start with an invalid file in `agentConfigDir`, and could then apply no correction.
void check_agent_config(const NodeContext& node, const Config& config) {
  std::vector<std::string> candidates;
  for (const auto& [path, file] : config.files) {
    if (parent_of(path) == node.settings.agent_config_dir) candidates.push_back(path);
  }
  const std::optional<std::string> path = choose_agent_config(candidates);
  if (!path) return;
  const File& file = config.files.at(*path);
  if (!file.secret && !file.image) parse_agent_config(node.ctx, file.bytes, *path, node.settings.overrides);
}

void check_in_place_updates(const NodeContext& node, const Config& config) {
  const davit::Field updates = davit::Field(config.document)["spec"]["inPlaceUpdates"];
  if (!updates.present()) return;
  updates.require(node.settings.runs(Job::InPlace),
                  "needs the job inPlace, or the node would not be drained first");
  read_in_place_spec(config.document);
}

}  // namespace

bool is_serial(const davit::Object& secret) {
  return annotation(secret.json(), annotations::serial) == "true";
}

Revision read_revision(const NodeContext& node, const davit::Object& secret) {
  if (is_serial(secret) && !node.settings.runs(Job::Serial))
    throw Error(Code::Invalid,
                concat(annotations::serial, ": updating one node at a time needs the job serial"));
  if (!secret["data"].contains(config_key)) throw Error(Code::Invalid, concat("it has no key ", config_key));
  const std::string text = davit::decode_base64(secret["data"][config_key].as_string());
  Revision revision{.config = read_new_config(parse_document(node.ctx, text, config_key),
                                              node.settings.host_name, node.settings.search_path),
                    .sha256 = sha256(text),
                    .checksum = std::string(annotation(secret.json(), annotations::checksum))};
  if (revision.checksum.empty()) revision.checksum = revision.sha256;
  check_in_place_updates(node, revision.config);
  check_agent_config(node, revision.config);
  return revision;
}

}  // namespace nodeagent
