#include "nodeagent/rollout/labels.hpp"

#include "nodeagent/agent/revision.hpp"
#include "nodeagent/base/path.hpp"

#include <davit/names.hpp>

namespace nodeagent {
namespace {

constexpr std::string_view zone_file = "/var/lib/gardener-node-agent/zone";

bool is_api_server_manifest(const Json& file) {
  return clean(file["path"].as_string()) == concat(paths::static_pods, "/kube-apiserver.yaml");
}

/// Returns null if the Secret is absent or invalid. The sync reports an invalid one.
Json valid_document(const NodeContext& node, const std::optional<davit::Object>& secret) {
  try {
    return secret ? read_revision(node, *secret).config.document : Json();
  } catch (const Error&) {
    return {};
  }
}

}  // namespace

Json missing_labels(const Json& current, const Json& document, std::string_view zone) {
  Json missing = Json::object();
  const auto want = [&](std::string_view key, std::string_view value) {
    if (current[key] != value) missing.set(key, value);
  };
  if (!document.is_null()) {
    const bool has_api_server =
        std::ranges::any_of(document["spec"]["files"].items(), is_api_server_manifest);
    want(has_api_server ? "node-role.kubernetes.io/control-plane" : "node-role.kubernetes.io/worker", "");
  }
  if (!davit::trim(zone).empty()) want("topology.kubernetes.io/zone", davit::trim(zone));
  return missing;
}

davit::Result label_node(Agent& agent, NodeContext& node) {
  const davit::Object& object = node.object.value();
  const std::string zone = node.root.read(zone_file, max_small_file_bytes).value_or("");
  const bool is_valid_zone = davit::is_label_value(davit::trim(zone));
  const Json missing =
      missing_labels(object["metadata"]["labels"], valid_document(node, agent.secret().get(node.ctx)),
                     is_valid_zone ? zone : "");
  if (!missing.empty()) node.ctx.patch(object, {{"metadata", {{"labels", missing}}}});
  if (!is_valid_zone) {
    throw Error(Code::Invalid, concat(zone_file,
                                      " must hold one label value, of at most 63 ASCII letters, digits, "
                                      "dashes, dots and underscores, and no byte order mark"));
  }
  return davit::requeue_after(node.settings.agent.sync_period);
}

}  // namespace nodeagent
