#include "sandbox/extensions/api/sandbox_template.hpp"

#include "sandbox/core/names.hpp"

#include <davit/metadata.hpp>
#include <davit/text.hpp>

#include <random>
#include <utility>

namespace sandbox {
namespace {

void add_security_defaults(Json& pod_spec, const Json& template_spec) {
  if (pod_spec["automountServiceAccountToken"].is_null()) pod_spec.set("automountServiceAccountToken", false);
  // The default NetworkPolicy blocks the cluster's DNS, so the Pod gets public name servers.
  const bool default_policy =
      template_spec["networkPolicyManagement"] != "Unmanaged" && template_spec["networkPolicy"].is_null();
  if (default_policy && pod_spec["dnsPolicy"].as_string().empty()) {
    pod_spec.set("dnsPolicy", "None")
        .set("dnsConfig", {{"nameservers", Json::array({"8.8.8.8", "1.1.1.1"})}});
  }
}

}  // namespace

bool is_managed(const Json& sandbox_template) {
  return sandbox_template["spec"]["networkPolicyManagement"] != "Unmanaged";
}

Json sandbox_spec(const Json& sandbox_template) {
  const Json& given = sandbox_template["spec"];
  Json spec;
  for (const std::string_view field : {"podTemplate", "volumeClaimTemplates", "service"}) {
    if (!given[field].is_null()) spec.set(field, given[field]);
  }
  add_security_defaults(spec.edit("podTemplate").edit("spec"), given);
  return spec;
}

Json sandbox_from(const Json& sandbox_template, const Json& owner) {
  const std::string_view name = sandbox_template["metadata"]["name"].as_string();
  Json sandbox{{"apiVersion", sandbox_kind.api_version},
               {"kind", sandbox_kind.name},
               {"metadata",
                {{"namespace", owner["metadata"]["namespace"]},
                 {"labels", {{labels::template_hash, name_hash(name)}}},
                 {"annotations", {{annotations::template_name, name}}},
                 {"ownerReferences", Json::array({davit::controller_reference(owner)})}}}};
  if (!is_managed(sandbox_template)) davit::annotate(sandbox, annotations::policy_management, "Unmanaged");
  sandbox.set("spec", sandbox_spec(sandbox_template));
  return sandbox;
}

Json new_pooled_sandbox(const Json& pool, const Json& sandbox_template, bool evictable) {
  const std::string_view pool_name = pool["metadata"]["name"].as_string();
  Json pooled = sandbox_from(sandbox_template, pool);
  const Json hashes{{labels::warm_pool, name_hash(pool_name)},
                    {labels::template_hash, pooled["metadata"]["labels"][labels::template_hash]},
                    {labels::spec_hash, name_hash(pooled["spec"].dump())},
                    {labels::pod_template_hash, name_hash(pooled["spec"]["podTemplate"].dump())}};
  pooled.edit("metadata")
      .set("generateName", davit::concat(pool_name, "-"))
      .set("labels", Json(hashes).set(labels::launch_type, "warm").set(labels::created_by, "controller"));

  Json& pod = pooled.edit("spec").edit("podTemplate").edit("metadata");
  for (const auto& [key, value] : hashes.members()) pod.edit("labels").set(key, value);
  if (evictable && !pod["annotations"].contains(annotations::safe_to_evict)) {
    pod.edit("annotations").set(annotations::safe_to_evict, "true");
  }
  return pooled;
}

std::string random_sandbox_name(std::string_view pool_name) {
  // With no vowels, and no digits that look like one, a suffix cannot spell a word.
  constexpr std::string_view alphabet = "bcdfghjklmnpqrstvwxz2456789";
  constexpr std::size_t suffix_length = 5;
  constexpr std::size_t max_length = 63;
  thread_local std::minstd_rand random(std::random_device{}());
  std::uniform_int_distribution<std::size_t> position(0, alphabet.size() - 1);

  std::string name = davit::concat(pool_name, "-").substr(0, max_length - suffix_length);
  for (std::size_t i = 0; i < suffix_length; ++i) name += alphabet[position(random)];
  return name;
}

void set_name_and_pod_name(Json& sandbox, std::string_view name) {
  sandbox.edit("metadata").set("name", name);
  davit::annotate(sandbox, annotations::pod_name, name);
}

}  // namespace sandbox
