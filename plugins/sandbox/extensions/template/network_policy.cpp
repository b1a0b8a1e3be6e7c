#include "sandbox/extensions/template/network_policy.hpp"

#include "sandbox/core/names.hpp"
#include "sandbox/extensions/api/sandbox_template.hpp"

#include <davit/error.hpp>
#include <davit/k8s/networking_v1.hpp>
#include <davit/metadata.hpp>
#include <davit/owner_references.hpp>
#include <davit/text.hpp>

namespace sandbox {
namespace {

Json default_rules(const RouterPods& router) {
  const std::vector<std::string> private_v4{"10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16",
                                            "169.254.0.0/16"};
  return davit::to_json(davit::k8s::NetworkPolicySpec{
      .egress = {{.to = {{.ipBlock = {.cidr = "0.0.0.0/0", .except = private_v4}},
                         {.ipBlock = {.cidr = "::/0", .except = {"fc00::/7", "fe80::/10"}}}}}},
      .ingress = {
          {.from = {{.namespaceSelector = {.matchLabels = {{"kubernetes.io/metadata.name", router.ns}}},
                     .podSelector = {.matchLabels = router.labels}}}}}});
}

// Applies the API server's defaulting, which drops empty lists and empty `matchLabels`, and sets a port's
// protocol. An empty rule or selector means "all", and is kept.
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

// A NetworkPolicy that has no controller belongs to the template if davit wrote it, or if it is labelled
// adoptable. davit 1.0 wrote no hash annotation, so an equal spec counts too.
bool belongs_to_template(const Json& policy, const Json& desired) {
  if (const Json& owner = controller_of(policy); !owner.is_null())
    return davit::is_controlled_by(policy, template_kind) && owner["name"] == controller_of(desired)["name"];
  const bool marked = !davit::annotation(policy, annotations::policy_hash).empty() &&
                      policy["spec"]["podSelector"] == desired["spec"]["podSelector"];
  return marked || policy["spec"] == desired["spec"] ||
         policy["metadata"]["labels"][labels::adoptable] == "true";
}

}  // namespace

davit::Key policy_key(const davit::Key& owner) {
  return {owner.ns, davit::concat(owner.name, policy_suffix)};
}

Json selector_of(std::string_view template_hash) {
  return {{"matchLabels", {{labels::template_hash, template_hash}}}};
}

bool awaits_finalizer(const Json& policy) {
  return davit::is_deleting(policy) && davit::has_finalizer(policy, policy_finalizer);
}

Json desired_policy(const Json& sandbox_template, const RouterPods& router) {
  const std::string_view name = sandbox_template["metadata"]["name"].as_string();
  const Json& given = sandbox_template["spec"]["networkPolicy"];
  Json spec = given.is_null() ? default_rules(router) : as_stored(given);
  spec.set("podSelector", selector_of(name_hash(name)))
      .set("policyTypes", Json::array({"Ingress", "Egress"}));
  return {{"apiVersion", network_policy_kind.api_version},
          {"kind", network_policy_kind.name},
          {"metadata",
           {{"namespace", sandbox_template["metadata"]["namespace"]},
            {"name", davit::concat(name, policy_suffix)},
            {"annotations", {{annotations::policy_hash, name_hash(spec.dump())}}},
            {"finalizers", Json::array({policy_finalizer})},
            {"ownerReferences", Json::array({davit::controller_reference(sandbox_template)})}}},
          {"spec", spec}};
}

Json repaired_policy(Json policy, const Json& desired) {
  if (!belongs_to_template(policy, desired)) {
    throw davit::Error(
        davit::Code::Invalid,
        davit::concat(
            "the NetworkPolicy ", davit::name_of(policy),
            " is not controlled by this template; delete it, or set networkPolicyManagement to Unmanaged"));
  }
  if (const Json& owner = controller_of(desired); controller_of(policy)["uid"] != owner["uid"])
    davit::replace_controller(policy, owner);
  if (!davit::is_deleting(policy) && !davit::has_finalizer(policy, policy_finalizer))
    policy.edit("metadata").edit("finalizers").push(policy_finalizer);
  davit::annotate(policy, annotations::policy_hash, davit::annotation(desired, annotations::policy_hash));
  policy.set("spec", desired["spec"]);
  return policy;
}

std::optional<PolicyProblem> check_policy(const Json& sandbox_template, const Json& policy,
                                          const RouterPods& router) {
  if (!is_managed(sandbox_template)) return std::nullopt;
  const Json desired = desired_policy(sandbox_template, router);
  const std::string_view failure = davit::annotation(sandbox_template, annotations::policy_error);
  // A mutating webhook may have changed the rules when they were written. Then the hash annotation matches
  // although the spec does not.
  const bool written = failure.empty() && policy["spec"]["podSelector"] == desired["spec"]["podSelector"] &&
                       davit::annotation(policy, annotations::policy_hash) ==
                           davit::annotation(desired, annotations::policy_hash);
  if (!davit::is_deleting(policy) && (written || policy["spec"] == desired["spec"])) return std::nullopt;
  return PolicyProblem{
      davit::concat("the NetworkPolicy of the SandboxTemplate ", davit::name_of(sandbox_template),
                    " is not in place", failure.empty() ? " yet" : ": ", failure),
      !failure.empty()};
}

}  // namespace sandbox
