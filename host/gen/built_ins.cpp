#include "gen/built_ins.hpp"

#include "embedded.hpp"

#include <davit/text.hpp>

#include <algorithm>
#include <array>

namespace davit::gen {
namespace {

constexpr std::string_view pod = embedded::pod_spec_json;

constexpr auto built_ins = std::to_array<BuiltIn>({
    {"Affinity", "core_v1", pod, "affinity"},
    {"Condition", "meta_v1", embedded::condition_json, ""},
    {"Container", "core_v1", pod, "containers.items"},
    {"EnvFromSource", "core_v1", pod, "containers.items.envFrom.items"},
    {"EnvVar", "core_v1", pod, "containers.items.env.items"},
    {"LabelSelector", "meta_v1", pod, "topologySpreadConstraints.items.labelSelector"},
    {"LocalObjectReference", "core_v1", pod, "imagePullSecrets.items"},
    {"NetworkPolicySpec", "networking_v1", embedded::network_policy_spec_json, ""},
    {"PersistentVolumeClaimSpec", "core_v1", embedded::persistent_volume_claim_spec_json, ""},
    {"PodSecurityContext", "core_v1", pod, "securityContext"},
    {"PodSpec", "core_v1", pod, ""},
    {"Probe", "core_v1", pod, "containers.items.livenessProbe"},
    {"Quantity", "", pod, "overhead.additionalProperties"},
    {"ResourceRequirements", "core_v1", pod, "containers.items.resources"},
    {"SecretKeySelector", "core_v1", pod, "containers.items.env.items.valueFrom.secretKeyRef"},
    {"SecurityContext", "core_v1", pod, "containers.items.securityContext"},
    {"Toleration", "core_v1", pod, "tolerations.items"},
    {"TopologySpreadConstraint", "core_v1", pod, "topologySpreadConstraints.items"},
    {"Volume", "core_v1", pod, "volumes.items"},
    {"VolumeMount", "core_v1", pod, "containers.items.volumeMounts.items"},
});

}  // namespace

Json BuiltIn::schema() const {
  const Json whole = Json::parse(document);
  const Json* part = &whole;
  for (const std::string_view step : split(path, '.'))
    part = step == "items" || step == "additionalProperties" ? &(*part)[step] : &(*part)["properties"][step];
  return *part;
}

std::string BuiltIn::cpp_type() const {
  return package.empty() ? concat("::davit::Value<::davit::", name, ">")
                         : concat("::davit::k8s::", package, "::", name);
}

const BuiltIn* find_built_in(std::string_view name) {
  const auto* const found = std::ranges::find(built_ins, name, &BuiltIn::name);
  return found == built_ins.end() ? nullptr : found;
}

std::string names_of_built_ins() {
  std::vector<std::string_view> names(built_ins.size());
  std::ranges::transform(built_ins, names.begin(), &BuiltIn::name);
  return join(names, ", ");
}

void expand_built_ins(Json& schema) {
  if (!schema.is_object()) return;
  for (const char* const keyword : {"items", "additionalProperties"}) {
    if (schema.contains(keyword)) expand_built_ins(schema.edit(keyword));
  }
  for (const Json::Member& property : schema["properties"].members())
    expand_built_ins(schema.edit("properties").edit(property.key));
  const BuiltIn* const built_in = find_built_in(schema["$ref"].as_string());
  if (!built_in) return;
  schema.erase("$ref");
  const Json expanded = built_in->schema();
  for (const auto& [keyword, value] : expanded.members()) {
    if (!schema.contains(keyword)) schema.set(keyword, value);
  }
}

}  // namespace davit::gen
