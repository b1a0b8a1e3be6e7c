#include "nodeagent/rollout/static_pods.hpp"

#include "nodeagent/base/document.hpp"
#include "nodeagent/base/path.hpp"
#include "nodeagent/node/pods.hpp"

#include <davit/metadata.hpp>

namespace nodeagent {
namespace {

/// Gardener puts a hash of each manifest into this annotation, which the kubelet copies to the mirror Pod.
constexpr std::string_view manifest_hash = "gardener.cloud/config.mirror";

std::string pod_key(const Json& pod) {
  const std::string_view ns = pod["metadata"]["namespace"].as_string();
  return concat(ns.empty() ? "default" : ns, "/", davit::name_of(pod));
}

/// Returns null for a file that is no manifest. It is read from the disk, because its content may have come
/// from a Secret or an image.
Json read_manifest(const NodeContext& node, const std::string& path) {
  if (node.root.inspect(path).size > max_small_file_bytes) return {};
  const std::string text = node.root.read(path, max_small_file_bytes).value_or("");
  try {
    return parse_document(node.ctx, text, path);
  } catch (const Error&) {
    return {};
  }
}

}  // namespace

std::string compare_static_pods(const std::vector<Json>& manifests, const std::vector<Json>& mirrors,
                                std::string_view node_name) {
  std::map<std::string, const Json*> unmatched;
  for (const Json& mirror : mirrors) unmatched[pod_key(mirror)] = &mirror;
  for (const Json& manifest : manifests) {
    const std::string key = concat(pod_key(manifest), "-", node_name);
    const auto found = unmatched.extract(key);
    if (!found) return key + " does not exist";
    const Json& mirror = *found.mapped();
    if (annotation(mirror, manifest_hash) != annotation(manifest, manifest_hash))
      return key + " is from another manifest";
    if (is_deleting(mirror) || !is_condition_true(mirror["status"], "Ready")) return key + " is not Ready";
  }
  return unmatched.empty() ? "" : unmatched.begin()->first + " is not in the config";
}

std::optional<Wait> check_static_pods(NodeContext& node, const Config& config) {
  std::vector<Json> manifests;
  for (const auto& [path, file] : config.files) {
    // The kubelet skips subdirectories, and files whose names begin with a dot.
    if (parent_of(path) != paths::static_pods || name_of(path).starts_with('.')) continue;
    if (Json pod = read_manifest(node, path);
        pod["kind"] == "Pod" && pod["metadata"]["labels"]["static-pod"] == "true")
      manifests.push_back(std::move(pod));
  }
  if (manifests.empty()) return std::nullopt;

  std::vector<Json> mirrors;
  for (const davit::Object& pod : fetch_pods(node, "static-pod=true")) mirrors.push_back(pod.json());
  const std::string difference = compare_static_pods(manifests, mirrors, node.object.value().name());
  if (difference.empty()) return std::nullopt;
  return Wait{"Waiting for the static Pods: " + difference, poll_interval(node.settings)};
}

}  // namespace nodeagent
