#include "certs/cert_rotator.hpp"

#include <algorithm>

namespace davit::certs {
namespace {

// RBAC cannot limit `create` to a name. It can limit `list` and `watch`, if they select by that name.
Json rule(std::string_view group, std::string_view resource, Json::Array verbs,
          const std::vector<std::string>& names = {}) {
  Json result{{"apiGroups", Json::array({group})},
              {"resources", Json::array({resource})},
              {"verbs", Json::array(std::move(verbs))}};
  if (!names.empty()) result.set("resourceNames", Json::array({names.begin(), names.end()}));
  return result;
}

}  // namespace

RotatorRbacRules rotator_rbac_rules(const webhook::WebhookSet& webhook_set,
                                    const registration::Options& options) {
  RotatorRbacRules rules{Json::array(), Json::array()};
  if (webhook_set.empty()) return rules;
  if (options.cert_dir.empty()) {
    rules.in_own_namespace.push(rule("", "secrets", {"create"}))
        .push(rule("", "secrets", {"get", "list", "watch", "update"}, {webhook::secret_name(webhook_set)}));
  }
  if (!options.registers) return rules;

  for (const bool mutating : {true, false}) {
    constexpr std::string_view group = "admissionregistration.k8s.io";
    const std::string_view resource =
        mutating ? "mutatingwebhookconfigurations" : "validatingwebhookconfigurations";
    Json::Array verbs{"list", "watch", "update"};
    if (std::ranges::count(webhook_set.webhooks, mutating, &webhook::Webhook::mutating) > 0) {
      rules.in_cluster.push(rule(group, resource, {"create"}));
    } else {
      verbs.emplace_back("delete");
    }
    rules.in_cluster.push(rule(group, resource, std::move(verbs), {webhook_set.host}));
  }
  if (!webhook_set.converted_crds.empty()) {
    rules.in_cluster.push(rule("apiextensions.k8s.io", "customresourcedefinitions",
                               {"list", "watch", "patch"}, webhook_set.converted_crds));
  }
  return rules;
}

}  // namespace davit::certs
