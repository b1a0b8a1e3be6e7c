#include "webhook/configuration.hpp"

#include "api/identity.hpp"
#include "net/url.hpp"

#include <davit/base64.hpp>
#include <davit/patch.hpp>
#include <davit/text.hpp>

#include <algorithm>
#include <set>

namespace davit::webhook {
namespace {

Json client_config(const Registration& registration, std::string_view path, std::string_view authorities) {
  Json config;
  if (registration.url.empty()) {
    config.set("service", {{"namespace", registration.service_namespace},
                           {"name", registration.service_name},
                           {"path", path},
                           {"port", 443}});
  } else {
    config.set("url", concat(registration.url, path));
  }
  if (!authorities.empty()) config.set("caBundle", encode_base64(authorities));
  return config;
}

// Whether a rule covers writes to that resource which a host needs in order to start.
bool covers(const Json& rule, std::string_view group, std::string_view plural) {
  const auto has_group = [&](const Json& entry) { return entry == "*" || entry == group; };
  const auto has_resource = [&](const Json& entry) {
    const auto parts = split(entry.as_string(), '/');
    if (parts.empty() || (parts[0] != "*" && parts[0] != plural)) return false;
    // A hook on such as pods/exec stops no Pod from starting, and is likely a guard.
    return parts.size() == 1 || parts[1] == "*" || parts[1] == "status" || parts[1] == "binding";
  };
  return rule["scope"] != "Cluster" && std::ranges::any_of(rule["apiGroups"].items(), has_group) &&
         std::ranges::any_of(rule["resources"].items(), has_resource);
}

bool can_block_recovery(const Json& rule) {
  return covers(rule, "", "pods") || covers(rule, "", "secrets") ||
         covers(rule, "coordination.k8s.io", "leases");
}

void require_namespace(Json& webhook, std::string_view relation, const std::set<std::string>& names) {
  webhook.edit("namespaceSelector")
      .edit("matchExpressions")
      .push({{"key", "kubernetes.io/metadata.name"},
             {"operator", relation},
             {"values", Json::array({names.begin(), names.end()})}});
}

// The API server stores no empty list or map in these places.
void drop_if_empty(Json& object, std::string_view key) {
  if (object[key].empty()) object.erase(key);
}

void normalise_selector(Json& selector) {
  for (Json& expression : selector.edit("matchExpressions").edit_items()) drop_if_empty(expression, "values");
  drop_if_empty(selector, "matchExpressions");
  drop_if_empty(selector, "matchLabels");
}

Json describe(const Registration& registration, const Webhook& webhook, std::string_view authorities) {
  Json entry{{"failurePolicy", "Fail"},
             {"matchPolicy", "Equivalent"},
             {"reinvocationPolicy", "Never"},
             {"sideEffects", "None"},
             {"timeoutSeconds", 10}};
  for (const auto& [key, value] : webhook.settings.members()) {
    if (!value.is_null()) entry.set(key, value);
  }
  if (!webhook.mutating) entry.erase("reinvocationPolicy");
  entry.set("name", webhook.name)
      .set("admissionReviewVersions", Json::array({"v1"}))
      .set("clientConfig", client_config(registration, webhook.path, authorities));

  for (Json& rule : entry.edit("rules").edit_items()) rule = apply_merge_patch({{"scope", "*"}}, rule);
  if (std::ranges::any_of(entry["rules"].items(), can_block_recovery)) {
    std::set<std::string> spared{"kube-system"};
    if (registration.url.empty()) spared.insert(registration.own_namespace);
    require_namespace(entry, "NotIn", spared);
  }
  if (const auto& confined = registration.namespaces; !confined.empty()) {
    require_namespace(entry, "In", {confined.begin(), confined.end()});
  }

  normalise_selector(entry.edit("namespaceSelector"));
  normalise_selector(entry.edit("objectSelector"));
  drop_if_empty(entry, "matchConditions");
  drop_if_empty(entry, "rules");
  return entry;
}

}  // namespace

std::string server_name(const Registration& registration) {
  if (registration.url.empty()) {
    return concat(registration.service_name, ".", registration.service_namespace, ".svc");
  }
  // An absolute name is certified without its last dot.
  const std::string host = net::parse_url(registration.url).host;
  return host.substr(0, host.find_last_not_of('.') + 1);
}

std::string secret_name(const Registration& registration) {
  return concat(registration.host, "-webhook-tls");
}

Json webhook_configuration(const Registration& registration, bool mutating, std::string_view authorities) {
  Json webhooks;
  for (const Webhook& webhook : registration.webhooks) {
    if (webhook.mutating == mutating) webhooks.push(describe(registration, webhook, authorities));
  }
  if (webhooks.empty()) return {};
  return {{"apiVersion", "admissionregistration.k8s.io/v1"},
          {"kind", mutating ? "MutatingWebhookConfiguration" : "ValidatingWebhookConfiguration"},
          {"metadata", {{"name", registration.host}, {"labels", api::host_labels(registration.host)}}},
          {"webhooks", webhooks}};
}

Json conversion_settings(const Registration& registration, std::string_view authorities) {
  return {{"strategy", "Webhook"},
          {"webhook",
           {{"conversionReviewVersions", Json::array({"v1"})},
            {"clientConfig", client_config(registration, conversion_path, authorities)}}}};
}

}  // namespace davit::webhook
