#include "plan/read_only_rbac.hpp"

#include "plan/source.hpp"

#include <algorithm>
#include <array>
#include <set>

namespace davit::plan {
namespace {

using Target = bridge::RbacRules::Target;
using Verbs = std::set<std::string>;

std::string without_subresource(std::string_view resource) {
  return std::string(resource.substr(0, resource.find('/')));
}

Verbs reads_among(const Verbs& verbs) {
  Verbs reads;
  for (const char* verb : {"get", "list", "watch"}) {
    if (verbs.contains(verb) || verbs.contains("*")) reads.insert(verb);
  }
  return reads;
}

// To answer a write, a plan reads the object that would be written.
bool writes_objects(const Verbs& verbs) {
  return std::ranges::any_of(std::to_array({"create", "update", "patch", "delete", "*"}),
                             [&](const char* verb) { return verbs.contains(verb); });
}

void add_declared(bridge::RbacRules& rules, Target target, const Verbs& verbs) {
  if (!target.optional_role.empty()) return;
  if (is_review(target.group)) return rules.declare(target, "create");
  for (const std::string& verb : reads_among(verbs)) rules.declare(target, verb);
  // A plan drops Events.
  if (!writes_objects(verbs) || target.resource == "events") return;
  target.resource = without_subresource(target.resource);
  rules.declare(target, "get");
}

void add_configured(Json& rules, const Json& rule) {
  Verbs verbs;
  for (const Json& verb : rule["verbs"].items()) verbs.emplace(verb.as_string());
  const auto add = [&](Json changed, const Verbs& allowed) {
    if (!allowed.empty()) rules.push(changed.set("verbs", Json::array({allowed.begin(), allowed.end()})));
  };
  const auto groups = rule["apiGroups"].items();
  if (!groups.empty() &&
      std::ranges::all_of(groups, [](const Json& one) { return is_review(one.as_string()); }))
    return add(rule, {"create"});
  add(rule, reads_among(verbs));
  if (!writes_objects(verbs) || !rule.contains("resources")) return;

  std::set<std::string> resources;
  for (const Json& resource : rule["resources"].items()) {
    // Leaving out the subresource of "*/status" would allow reading everything.
    if (!resource.as_string().starts_with("*/")) resources.insert(without_subresource(resource.as_string()));
  }
  if (!resources.empty())
    add(Json(rule).set("resources", Json::array({resources.begin(), resources.end()})), {"get"});
}

// For an object in a file, a plan must know whether the webhook would see a create or an update.
void add_webhook(bridge::RbacRules& rules, const webhook::Webhook& webhook) {
  if (webhook.settings.contains("namespaceSelector")) rules.declare({"", "namespaces", true}, "get");
  for (const Json& rule : webhook.settings["rules"].items()) {
    for (const Json& group : rule["apiGroups"].items()) {
      for (const Json& resource : rule["resources"].items()) {
        if (group == "*" || resource.as_string().find_first_of("*/") != std::string_view::npos) continue;
        rules.declare(
            {std::string(group.as_string()), std::string(resource.as_string()), rule["scope"] == "Cluster"},
            "get");
      }
    }
  }
}

}  // namespace

bridge::RbacRules read_only_rules(const manager::HostDeclarations& declared) {
  Json configured;
  for (const bridge::Declarations& plugin : declared.plugins) {
    for (const Json& rule : plugin.rbac.configured().items()) add_configured(configured, rule);
  }
  bridge::RbacRules rules(std::move(configured));
  const config::Config::Cluster& cluster = declared.config.cluster;
  for (const bridge::Declarations& plugin : declared.plugins) {
    for (const auto& [target, verbs] : plugin.rbac.declared()) add_declared(rules, target, verbs);
    for (const webhook::Webhook& webhook : plugin.webhooks) add_webhook(rules, webhook);
    // A plan can do without the installed schemas, so a namespace-scoped host needs no ClusterRole for them.
    if (!plugin.crds.empty() && cluster.namespaces.empty())
      rules.declare({"apiextensions.k8s.io", "customresourcedefinitions", true}, "get");
  }
  if (!cluster.namespace_selector.empty()) {
    for (const char* verb : {"get", "list", "watch"}) rules.declare({"", "namespaces", true}, verb);
  }
  return rules;
}

}  // namespace davit::plan
