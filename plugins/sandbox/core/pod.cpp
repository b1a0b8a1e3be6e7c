#include "sandbox/core/pod.hpp"

#include "sandbox/core/names.hpp"

#include <davit/error.hpp>
#include <davit/metadata.hpp>
#include <davit/text.hpp>

#include <algorithm>
#include <utility>

namespace sandbox {
namespace {

std::string pvc_name(const Json& sandbox, const Json& entry) {
  return davit::concat(entry["metadata"]["name"].as_string(), "-", sandbox["metadata"]["name"].as_string());
}

// Routers and NetworkPolicies trust these keys, so a Sandbox's `podTemplate` must not be able to set them.
bool is_protected_label(std::string_view key) {
  return key.starts_with("agents.x-k8s.io/") || key.starts_with("extensions.agents.x-k8s.io/");
}

bool is_protected_annotation(std::string_view key) {
  return is_protected_label(key) || key == annotations::trace_context;
}

// Removes from `map` the keys in the comma-separated list `earlier`, and copies in the unprotected entries of
// `wanted`. Returns the list of the keys that it copied.
std::string propagate(Json& map, std::string_view earlier, const Json& wanted,
                      bool (*is_protected)(std::string_view)) {
  for (const std::string_view key : davit::split(earlier, ',')) map.erase(key);
  std::vector<std::string_view> copied;
  for (const auto& [key, value] : wanted.members()) {
    if (is_protected(key)) continue;
    map.set(key, value);
    copied.emplace_back(key);
  }
  return davit::join(copied, ",");
}

// An empty `value` removes the key. A key that already has an empty value counts as absent, and is not
// changed.
void set_or_remove(Json& map, std::string_view key, std::string_view value) {
  if (!value.empty()) {
    map.set(key, value);
  } else if (!map[key].as_string().empty()) {
    map.erase(key);
  }
}

// Returns whether a pool or a SandboxClaim created the Sandbox, and a restore or an orphaning delete has
// since removed its owner reference.
bool has_lost_its_owner(const Json& sandbox) {
  return controller_of(sandbox).is_null() && sandbox["metadata"]["labels"].contains(labels::launch_type) &&
         sandbox["metadata"]["annotations"].contains(annotations::template_name);
}

void set_inherited_labels(Json& labels, const Json& sandbox) {
  const Json& own = sandbox["metadata"]["labels"];
  const bool pooled = davit::is_controlled_by(sandbox, pool_kind) || has_lost_its_owner(sandbox);
  const std::string_view creator = own[labels::created_by].as_string();
  labels.set(labels::tracking, tracking_value(sandbox));
  set_or_remove(labels, labels::created_by, creator.empty() ? creator : normalized_creator(creator));
  set_or_remove(labels, labels::template_hash, template_hash_of(sandbox));
  set_or_remove(labels, labels::warm_pool, pooled ? own[labels::warm_pool].as_string() : "");
}

}  // namespace

std::string tracking_value(const Json& sandbox) {
  return name_hash(sandbox["metadata"]["name"].as_string());
}

std::string_view template_hash_of(const Json& sandbox) {
  const bool from_template = davit::is_controlled_by(sandbox, pool_kind) ||
                             davit::is_controlled_by(sandbox, claim_kind) || has_lost_its_owner(sandbox);
  return from_template ? sandbox["metadata"]["labels"][labels::template_hash].as_string() : "";
}

Json new_child(const Json& sandbox, std::string_view kind, std::string_view name) {
  return {{"apiVersion", "v1"},
          {"kind", kind},
          {"metadata",
           {{"name", name},
            {"namespace", sandbox["metadata"]["namespace"]},
            {"labels", {{labels::tracking, tracking_value(sandbox)}}},
            {"ownerReferences", Json::array({davit::controller_reference(sandbox)})}}}};
}

std::vector<Json> desired_pvcs(const Json& sandbox) {
  if (sandbox["spec"]["volumeClaimTemplates"].size() > max_volumes)
    throw davit::Error(davit::Code::Invalid,
                       davit::concat("a Sandbox can have at most ", max_volumes, " entries"));
  std::vector<Json> pvcs;
  for (const Json& entry : sandbox["spec"]["volumeClaimTemplates"].items()) {
    Json pvc = new_child(sandbox, davit::kinds::persistent_volume_claim.name, pvc_name(sandbox, entry));
    Json& metadata = pvc.edit("metadata");
    metadata.set("labels", entry["metadata"]["labels"])
        .edit("labels")
        .set(labels::tracking, tracking_value(sandbox));
    if (!entry["metadata"]["annotations"].empty())
      metadata.set("annotations", entry["metadata"]["annotations"]);
    pvcs.push_back(std::move(pvc.set("spec", entry["spec"])));
  }
  return pvcs;
}

Json desired_pod(const Json& sandbox) {
  Json spec = sandbox["spec"]["podTemplate"]["spec"];
  for (const Json& entry : sandbox["spec"]["volumeClaimTemplates"].items()) {
    const Json& name = entry["metadata"]["name"];
    Json::Array& volumes = spec.edit("volumes").edit_items();
    std::erase_if(volumes, [&](const Json& volume) { return volume["name"] == name; });
    volumes.push_back({{"name", name}, {"persistentVolumeClaim", {{"claimName", pvc_name(sandbox, entry)}}}});
  }

  Json pod = new_child(sandbox, davit::kinds::pod.name, sandbox["metadata"]["name"].as_string());
  pod.set("metadata", with_sandbox_metadata(pod.erase("metadata"), sandbox));
  pod.set("spec", std::move(spec));
  return pod;
}

Json with_sandbox_metadata(Json metadata, const Json& sandbox) {
  const Json& wanted = sandbox["spec"]["podTemplate"]["metadata"];
  Json labels = metadata.erase("labels");
  Json pod_annotations = metadata.erase("annotations");
  const std::string earlier_labels(pod_annotations[annotations::propagated_labels].as_string());
  const std::string earlier_annotations(pod_annotations[annotations::propagated_annotations].as_string());

  const std::string label_keys = propagate(labels, earlier_labels, wanted["labels"], is_protected_label);
  const std::string annotation_keys =
      propagate(pod_annotations, earlier_annotations, wanted["annotations"], is_protected_annotation);
  set_inherited_labels(labels, sandbox);
  set_or_remove(pod_annotations, annotations::propagated_labels, label_keys);
  set_or_remove(pod_annotations, annotations::propagated_annotations, annotation_keys);

  metadata.set("labels", std::move(labels));
  // The map is kept even if it is now empty. A merge patch that removed the whole map would also remove
  // annotations that other clients have just added.
  if (!pod_annotations.is_null()) metadata.set("annotations", std::move(pod_annotations));
  return metadata;
}

}  // namespace sandbox
