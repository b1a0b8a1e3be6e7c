#include "network_policy.hpp"

#include "../names.hpp"

#include <davit/metadata.hpp>
#include <davit/text.hpp>

namespace sandbox {
namespace {

Json default_rules(const Router& router) {
  const Json from{{"namespaceSelector", {{"matchLabels", {{"kubernetes.io/metadata.name", router.ns}}}}},
                  {"podSelector", {{"matchLabels", router.labels}}}};
  const auto all_but = [](std::string_view range, Json::Array excepted) {
    return Json{{"ipBlock", {{"cidr", range}, {"except", Json::array(std::move(excepted))}}}};
  };
  const Json to =
      Json::array({all_but("0.0.0.0/0", {"10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16", "169.254.0.0/16"}),
                   all_but("::/0", {"fc00::/7", "fe80::/10"})});
  return {{"ingress", Json::array({Json{{"from", Json::array({from})}}})},
          {"egress", Json::array({Json{{"to", to}}})}};
}

// The server drops empty lists and label maps, and defaults a port's protocol. An empty rule or selector
// means "all", and stays.
Json as_stored(const Json& value, bool is_port = false) {
  if (value.is_array()) {
    Json items = Json::array();
    for (const Json& item : value.items()) items.push(as_stored(item, is_port));
    return items;
  }
  if (!value.is_object()) return value;
  Json members = is_port ? Json{{"protocol", "TCP"}} : Json::object();
  for (const auto& [key, member] : value.members()) {
    const bool dropped = member.is_null() || ((member.is_array() || key == "matchLabels") && member.empty());
    if (!dropped) members.set(key, as_stored(member, key == "ports"));
  }
  return members;
}

}  // namespace

Json desired_policy(const Json& sandbox_template, const Router& router) {
  const std::string_view name = sandbox_template["metadata"]["name"].as_string();
  const Json& given = sandbox_template["spec"]["networkPolicy"];
  Json spec = as_stored(given.is_null() ? default_rules(router) : given);
  spec.set("podSelector", {{"matchLabels", {{labels::template_hash, name_hash(name)}}}})
      .set("policyTypes", Json::array({"Ingress", "Egress"}));
  return {{"apiVersion", network_policy_kind.api_version},
          {"kind", network_policy_kind.name},
          {"metadata",
           {{"namespace", sandbox_template["metadata"]["namespace"]},
            {"name", davit::concat(name, policy_suffix)},
            {"ownerReferences", Json::array({davit::controller_reference(sandbox_template)})}}},
          {"spec", spec}};
}

}  // namespace sandbox
