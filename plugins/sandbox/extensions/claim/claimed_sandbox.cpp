#include "sandbox/extensions/claim/claimed_sandbox.hpp"

#include "sandbox/core/names.hpp"
#include "sandbox/core/pod.hpp"
#include "sandbox/core/restore.hpp"
#include "sandbox/core/status.hpp"
#include "sandbox/extensions/api/sandbox_template.hpp"

#include <davit/metadata.hpp>
#include <davit/text.hpp>

#include <algorithm>
#include <array>
#include <set>
#include <utility>

namespace sandbox {
namespace {

using davit::concat;
using davit::quote;

constexpr std::string_view invalid_metadata = "InvalidMetadata";
constexpr std::string_view env_rejected = "EnvVarsInjectionRejected";
constexpr std::string_view volumes_rejected = "VolumeClaimTemplatesError";
constexpr std::array<std::string_view, 2> metadata_maps{"labels", "annotations"};
constexpr std::size_t max_variables = 1000;

void require(bool holds, std::string_view reason, const auto&... message) {
  if (!holds) throw davit::ConditionError(reason, concat(message...));
}

// Returns the labels that identify a Sandbox's claim, template and creator. A null value means that the label
// must be absent.
Json identity_labels(const Json& claim, const Json& sandbox_template) {
  return {{labels::claim_uid, claim["metadata"]["uid"]},
          {labels::template_hash, name_hash(sandbox_template["metadata"]["name"].as_string())},
          {labels::created_by, claim["metadata"]["labels"][labels::created_by]}};
}

void set_all(Json& map, const Json& values) {
  for (const auto& [key, value] : values.members()) {
    if (value.is_null()) {
      map.erase(key);
    } else {
      map.set(key, value);
    }
  }
}

Json* find_by_name(Json& list, const Json& name, const Json& (*name_of)(const Json&)) {
  if (list.is_null()) return nullptr;
  Json::Array& items = list.edit_items();
  const auto found = std::ranges::find_if(items, [&](const Json& item) { return name_of(item) == name; });
  return found == items.end() ? nullptr : &*found;
}

const Json& own_name(const Json& item) {
  return item["name"];
}

const Json& metadata_name(const Json& item) {
  return item["metadata"]["name"];
}

Json& target_container(Json& pod_spec, const Json& entry) {
  const bool any = entry["containerName"].as_string().empty();
  const Json name = any ? pod_spec["containers"].item(0)["name"] : entry["containerName"];
  Json* container = find_by_name(pod_spec.edit("containers"), name, own_name);
  if (!container && pod_spec.contains("initContainers"))
    container = find_by_name(pod_spec.edit("initContainers"), name, own_name);
  require(container != nullptr, reasons::error, "the template has no container ", quote(name.as_string()));
  return *container;
}

// Error messages name a variable but never show its value, which may be a secret.
void inject_env(Json& pod_spec, const Json& entries, std::string_view policy) {
  require(entries.empty() || policy != "Disallowed", env_rejected,
          "the template does not allow environment variables to be added");
  for (const Json& entry : entries.items()) {
    Json& container = target_container(pod_spec, entry);
    const std::string where = concat("container ", quote(container["name"].as_string()));
    // The variables that `envFrom` provides are not known here, so a new variable might override one of them.
    require(policy == "Overrides" || container["envFrom"].empty(), env_rejected, where,
            " uses envFrom, so the template must allow overrides");
    Json variable{{"name", entry["name"]}, {"value", entry["value"]}};
    if (Json* existing = find_by_name(container.edit("env"), entry["name"], own_name)) {
      require(policy == "Overrides", reasons::error, where, " already has the variable ",
              quote(entry["name"].as_string()));
      *existing = std::move(variable);
    } else {
      container.edit("env").push(std::move(variable));
    }
  }
}

void check_volume_names(const Json& entries, std::string_view whose) {
  std::set<std::string_view> names;
  for (const Json& entry : entries.items()) {
    const std::string_view name = metadata_name(entry).as_string();
    require(!name.empty() && names.insert(name).second, volumes_rejected, "the ", whose,
            "'s volumeClaimTemplates have an empty or repeated name: ", quote(name));
  }
}

void inject_volumes(Json& spec, const Json& entries, std::string_view policy) {
  if (entries.empty()) return;
  require(policy != "Disallowed", volumes_rejected, "the template does not allow volumes to be added");
  check_volume_names(entries, "claim");
  check_volume_names(spec["volumeClaimTemplates"], "template");
  for (const Json& entry : entries.items()) {
    if (Json* existing =
            find_by_name(spec.edit("volumeClaimTemplates"), metadata_name(entry), metadata_name)) {
      require(policy == "Overrides", volumes_rejected, "the template already has the volume ",
              quote(metadata_name(entry).as_string()));
      *existing = entry;
    } else {
      spec.edit("volumeClaimTemplates").push(entry);
    }
  }
}

}  // namespace

bool is_claim_metadata_applied(const Json& sandbox, const Json& claim) {
  const Json& present = sandbox["spec"]["podTemplate"]["metadata"];
  return std::ranges::all_of(metadata_maps, [&](std::string_view map) {
    return std::ranges::all_of(
        claim["spec"]["additionalPodMetadata"][map].members(),
        [&](const Json::Member& entry) { return present[map][entry.key] == entry.value; });
  });
}

bool must_start_cold(const Json& claim) {
  return !claim["spec"]["env"].empty() || !claim["spec"]["volumeClaimTemplates"].empty();
}

Json without_rejected_metadata(Json claim, const Json& sandbox_template, const MetadataRules& rules) {
  const Json& from_template = sandbox_template["spec"]["podTemplate"]["metadata"];
  Json kept;
  for (const std::string_view map : metadata_maps) {
    for (const auto& [key, value] : claim["spec"]["additionalPodMetadata"][map].members()) {
      if (!from_template[map].contains(key) && !rules.violation(map, key, value.as_string()))
        kept.edit(map).set(key, value);
    }
  }
  claim.edit("spec").set("additionalPodMetadata", std::move(kept));
  return claim;
}

Json with_claim_as_owner(Json sandbox, const Json& claim) {
  if (controller_of(sandbox)["uid"] != claim["metadata"]["uid"]) {
    sandbox.edit("metadata").set("ownerReferences", Json::array({davit::controller_reference(claim)}));
    sandbox.edit("metadata").edit("labels").set(labels::claim_uid, claim["metadata"]["uid"]);
  }
  if (!has_name_of(davit::annotation(sandbox, annotations::binding), claim))
    davit::annotate(sandbox, annotations::binding, identity(claim));
  return sandbox;
}

void check_additional_metadata(const Json& claim, const MetadataRules& rules) {
  if (const auto why = rules.violation(claim["spec"]["additionalPodMetadata"]))
    throw davit::ConditionError(invalid_metadata, *why);
}

void check_env_and_volumes(const Json& claim, const MetadataRules& rules) {
  const Json& volumes = claim["spec"]["volumeClaimTemplates"];
  require(claim["spec"]["env"].size() <= max_variables, env_rejected, "a claim can add at most ",
          max_variables, " environment variables");
  require(volumes.size() <= max_volumes, volumes_rejected, "a claim can add at most ", max_volumes,
          " volumes");
  for (const Json& entry : volumes.items()) {
    if (const auto why = rules.violation(entry["metadata"]))
      throw davit::ConditionError(volumes_rejected,
                                  concat("volume ", quote(metadata_name(entry).as_string()), ": ", *why));
  }
}

void check_metadata_conflicts(const Json& claim, const Json& sandbox_template) {
  const Json& from_template = sandbox_template["spec"]["podTemplate"]["metadata"];
  for (const std::string_view map : metadata_maps) {
    for (const auto& [key, value] : claim["spec"]["additionalPodMetadata"][map].members()) {
      require(!from_template[map].contains(key) || from_template[map][key] == value, reasons::error,
              "the template sets ", quote(key), " to another value");
    }
  }
}

Json merged_metadata(const Json& claim, const Json& sandbox_template) {
  check_metadata_conflicts(claim, sandbox_template);
  Json merged = sandbox_template["spec"]["podTemplate"]["metadata"];
  for (const std::string_view map : metadata_maps) {
    for (const auto& [key, value] : claim["spec"]["additionalPodMetadata"][map].members()) {
      merged.edit(map).set(key, value);
    }
  }
  set_all(merged.edit("labels"), identity_labels(claim, sandbox_template));
  return merged;
}

Json with_claim_metadata(Json sandbox, const Json& claim, const Json& sandbox_template) {
  const Json merged = merged_metadata(claim, sandbox_template);
  Json& pod = sandbox.edit("spec").edit("podTemplate").edit("metadata");
  for (const std::string_view map : metadata_maps) {
    if (!merged[map].empty()) {
      pod.set(map, merged[map]);
    } else if (!pod[map].empty()) {
      pod.erase(map);
    }
  }

  Json& metadata = sandbox.edit("metadata");
  set_all(metadata.edit("labels"), identity_labels(claim, sandbox_template));
  const Json& trace_context = claim["metadata"]["annotations"][annotations::trace_context];
  if (!trace_context.is_null()) metadata.edit("annotations").set(annotations::trace_context, trace_context);
  return sandbox;
}

Json cold_sandbox(const Json& claim, const Json& sandbox_template) {
  const Json& rules = sandbox_template["spec"];
  Json sandbox = with_claim_metadata(sandbox_from(sandbox_template, claim), claim, sandbox_template);
  sandbox.edit("metadata")
      .set("name", claim["metadata"]["name"])
      .edit("labels")
      .set(labels::launch_type, "cold");
  davit::annotate(sandbox, annotations::binding, identity(claim));
  Json& spec = sandbox.edit("spec");
  inject_env(spec.edit("podTemplate").edit("spec"), claim["spec"]["env"],
             rules["envVarsInjectionPolicy"].as_string("Disallowed"));
  inject_volumes(spec, claim["spec"]["volumeClaimTemplates"],
                 rules["volumeClaimTemplatesPolicy"].as_string("Disallowed"));
  return sandbox;
}

Json adopted_sandbox(Json pooled, const Json& claim, const Json& sandbox_template) {
  Json sandbox = with_claim_metadata(std::move(pooled), claim, sandbox_template);
  davit::annotate(sandbox, annotations::binding, identity(claim));
  Json& metadata = sandbox.edit("metadata");
  metadata.set("ownerReferences", Json::array({davit::controller_reference(claim)}));
  set_all(metadata.edit("labels"), {{labels::warm_pool, nullptr},
                                    {labels::spec_hash, nullptr},
                                    {labels::pod_template_hash, nullptr},
                                    {labels::launch_type, "warm"}});
  if (!metadata["annotations"].contains(annotations::pod_name)) {
    const Json name = metadata["name"];
    metadata.edit("annotations").set(annotations::pod_name, name);
  }
  return sandbox;
}

}  // namespace sandbox
