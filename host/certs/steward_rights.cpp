#include "certs/steward.hpp"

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

StewardRights steward_rights(const webhook::Registration& registration,
                             const registration::Options& options) {
  StewardRights rights{Json::array(), Json::array()};
  if (registration.empty()) return rights;
  if (options.cert_dir.empty()) {
    rights.in_own_namespace.push(rule("", "secrets", {"create"}))
        .push(rule("", "secrets", {"get", "list", "watch", "update"}, {webhook::secret_name(registration)}));
  }
  if (!options.registers) return rights;

  for (const bool mutating : {true, false}) {
    constexpr std::string_view group = "admissionregistration.k8s.io";
    const std::string_view resource =
        mutating ? "mutatingwebhookconfigurations" : "validatingwebhookconfigurations";
    Json::Array verbs{"list", "watch", "update"};
    if (std::ranges::count(registration.webhooks, mutating, &webhook::Webhook::mutating) > 0) {
      rights.in_cluster.push(rule(group, resource, {"create"}));
    } else {
      verbs.emplace_back("delete");
    }
    rights.in_cluster.push(rule(group, resource, std::move(verbs), {registration.host}));
  }
  if (!registration.converted_crds.empty()) {
    rights.in_cluster.push(rule("apiextensions.k8s.io", "customresourcedefinitions",
                                {"list", "watch", "patch"}, registration.converted_crds));
  }
  return rights;
}

}  // namespace davit::certs
