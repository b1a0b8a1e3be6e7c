#include "cli/manifests.hpp"

#include "api/identity.hpp"
#include "config/yaml.hpp"
#include "manager/webhook_server.hpp"
#include "plan/read_only_rbac.hpp"

#include <davit/error.hpp>
#include <davit/names.hpp>
#include <davit/text.hpp>

#include <algorithm>
#include <map>
#include <ranges>
#include <set>

namespace davit::cli {
namespace {

constexpr std::string_view rbac_group = "rbac.authorization.k8s.io";

// The PolicyRules of each namespace's Role. Those under the empty name are for the ClusterRole.
using Rules = std::map<std::string, Json>;

template <class Strings>
Json string_array(const Strings& strings) {
  return Json::array({strings.begin(), strings.end()});
}

Json rule(std::string_view group, std::string_view resource, const std::set<std::string>& verbs,
          const std::vector<std::string>& names = {}) {
  Json made{{"apiGroups", Json::array({group})},
            {"resources", Json::array({resource})},
            {"verbs", string_array(verbs)}};
  if (!names.empty()) made.set("resourceNames", string_array(names));
  return made;
}

// RBAC cannot limit `create` to a name, but it can limit `get` and `update`.
void add_own_objects(Json& rules, std::string_view group, std::string_view resource,
                     const std::vector<std::string>& names) {
  rules.push(rule(group, resource, {"create"}));
  rules.push(rule(group, resource, {"get", "update"}, names));
}

void add_plugin_rules(Rules& rules, const manager::HostDeclarations& declared) {
  const std::vector<std::string>& namespaces = declared.config.cluster.namespaces;
  const auto add = [&](const Json& one, bool namespaced) {
    if (!namespaced || namespaces.empty()) {
      rules[""].push(one);
      return;
    }
    for (const std::string& ns : namespaces) rules[ns].push(one);
  };

  std::map<bridge::RbacRules::Target, std::set<std::string>> merged;
  for (const bridge::Declarations& plugin : declared.plugins) {
    const bridge::RbacRules& rbac = plugin.rbac;
    for (const auto& [target, verbs] : rbac.declared()) merged[target].insert(verbs.begin(), verbs.end());
    for (const Json& configured : rbac.configured().items())
      add(configured, configured["nonResourceURLs"].empty());
  }
  for (const auto& [target, verbs] : merged) {
    if (!target.optional_role.empty()) continue;
    if (target.ns.empty()) {
      add(policy_rule(target, verbs), !target.cluster_scoped);
    } else {
      rules[target.ns].push(policy_rule(target, verbs));
    }
  }
}

void add_crd_rules(Rules& rules, const manager::HostDeclarations& declared) {
  const config::Config::Cluster& cluster = declared.config.cluster;
  std::vector<std::string> crds;
  for (const bridge::Declarations& plugin : declared.plugins) {
    for (const bridge::Declarations::Crd& crd : plugin.crds) crds.push_back(crd.name);
  }
  if (crds.empty()) return;
  if (cluster.install_crds) {
    add_own_objects(rules[""], "apiextensions.k8s.io", "customresourcedefinitions", crds);
    // The installer watches its CRDs by label, and RBAC cannot limit a watch by label.
    rules[""].push(rule("apiextensions.k8s.io", "customresourcedefinitions", {"list", "watch"}));
  } else if (cluster.namespaces.empty()) {
    // This is for the check of stored versions. A namespace-scoped host skips that check, so that it needs no
    // ClusterRole.
    rules[""].push(rule("apiextensions.k8s.io", "customresourcedefinitions", {"get"}, crds));
  }
}

void add_plugin_lease_rules(Rules& rules, const manager::HostDeclarations& declared,
                            const webhook::WebhookSet& webhooks) {
  for (const config::LeaseName& lease : declared.plugin_leases())
    rules[lease.ns].push(rule("coordination.k8s.io", "leases", {"get", "update"}, {lease.name}));
  if (webhooks.leases_by_crd.empty() || !declared.config.admission.register_webhooks) return;
  // These are for restoring conversions. The host finds those CRDs by label, and RBAC cannot limit a list so.
  const auto crds = std::views::keys(webhooks.leases_by_crd);
  rules[""].push(rule("apiextensions.k8s.io", "customresourcedefinitions", {"list"}));
  rules[""].push(
      rule("apiextensions.k8s.io", "customresourcedefinitions", {"get"}, {crds.begin(), crds.end()}));
}

// These are the rules that `manager::PluginMoves` needs, and those to delete a configuration that has moved.
void add_move_rules(Rules& rules, const manager::HostDeclarations& declared,
                    const std::string& own_namespace) {
  const std::string& name = declared.config.name;
  if (!declared.config.admission.register_webhooks) return;
  for (const bridge::Declarations& plugin : declared.plugins) {
    const config::Plugin& entry = declared.entry_of(plugin);
    if (entry.moving_to.empty() && !entry.moving_in) continue;
    if (plugin.webhooks.empty() && plugin.conversions.empty()) continue;
    if (entry.moving_in) rules[own_namespace].push(rule("apps", "deployments", {"get"}, {name}));
    for (const auto* const resource : {"mutatingwebhookconfigurations", "validatingwebhookconfigurations"}) {
      rules[""].push(rule("admissionregistration.k8s.io", resource, {"get", "delete"}, {name}));
      if (!entry.moving_in)
        rules[""].push(rule("admissionregistration.k8s.io", resource, {"get"}, {entry.moving_to}));
    }
    for (const auto& conversion : plugin.conversions)
      rules[""].push(rule("apiextensions.k8s.io", "customresourcedefinitions", {"get"}, {conversion.crd}));
  }
}

// The host reads its roles to make them the owners of its objects. With the admission plugin
// OwnerReferencesPermissionEnforcement, giving an existing object an owner also needs `delete` on that
// object.
void add_ownership_rules(Rules& rules, const manager::HostDeclarations& declared,
                         const webhook::WebhookSet& webhooks, const certs::RotatorRbacRules& rotator) {
  const std::string& name = declared.config.name;
  const std::string& ns = webhooks.own_namespace;
  if (rules.contains(ns)) rules[ns].push(rule(rbac_group, "roles", {"get"}, {name}));
  if (declared.needs_lease()) rules[ns].push(rule("coordination.k8s.io", "leases", {"delete"}, {name}));
  if (!rotator.in_own_namespace.empty())
    rules[ns].push(rule("", "secrets", {"delete"}, {webhook::secret_name(webhooks)}));
  if (rotator.in_cluster.empty()) return;
  rules[""].push(rule(rbac_group, "clusterroles", {"get"}, {name}));
  for (const auto* const resource : {"mutatingwebhookconfigurations", "validatingwebhookconfigurations"})
    rules[""].push(rule("admissionregistration.k8s.io", resource, {"delete"}, {name}));
}

Rules all_rules(const manager::HostDeclarations& declared, const webhook::WebhookSet& webhooks) {
  const std::string& name = declared.config.name;
  const std::string& own_namespace = webhooks.own_namespace;
  Rules rules;
  add_plugin_rules(rules, declared);
  if (declared.needs_lease()) {
    add_own_objects(rules[own_namespace], "coordination.k8s.io", "leases", {name});
    // The Leases of the release's other hosts say which plugins they reconcile.
    rules[own_namespace].push(rule("coordination.k8s.io", "leases", {"list"}));
  }
  add_move_rules(rules, declared, own_namespace);
  add_plugin_lease_rules(rules, declared, webhooks);
  add_crd_rules(rules, declared);
  const config::Config::Cluster& cluster = declared.config.cluster;
  if (!cluster.namespace_selector.empty() ||
      (cluster.namespaces.empty() &&
       std::ranges::any_of(declared.plugins, &bridge::Declarations::keeps_series_by_namespace))) {
    rules[""].push(rule("", "namespaces", {"list", "watch"}));
  }

  const auto rotator = certs::rotator_rbac_rules(webhooks, manager::rotator_options(declared.config));
  for (const Json& one : rotator.in_own_namespace.items()) rules[own_namespace].push(one);
  for (const Json& one : rotator.in_cluster.items()) rules[""].push(one);

  if (declared.config.cluster.owned_by_roles) add_ownership_rules(rules, declared, webhooks, rotator);
  return rules;
}

Rules plan_rules(const manager::HostDeclarations& declared) {
  Rules rules;
  add_plugin_rules(rules, {declared.config, {{.rbac = plan::read_only_rules(declared)}}});
  return rules;
}

void add_rbac(std::vector<Json>& objects, const std::string& name, const std::string& own_namespace,
              const Rules& by_namespace) {
  const auto object = [&](std::string_view api_version, std::string_view kind,
                          const std::string& ns) -> Json& {
    Json metadata{{"name", name}, {"labels", api::host_labels(name)}};
    if (!ns.empty()) metadata.set("namespace", ns);
    return objects.emplace_back(Json{{"apiVersion", api_version}, {"kind", kind}, {"metadata", metadata}});
  };

  object("v1", "ServiceAccount", own_namespace);
  const Json subject{{"kind", "ServiceAccount"}, {"name", name}, {"namespace", own_namespace}};
  for (const auto& [ns, rules] : by_namespace) {
    const std::string_view kind = ns.empty() ? "ClusterRole" : "Role";
    object(concat(rbac_group, "/v1"), kind, ns).set("rules", rules);
    object(concat(rbac_group, "/v1"), concat(kind, "Binding"), ns)
        .set("roleRef", {{"apiGroup", rbac_group}, {"kind", kind}, {"name", name}})
        .set("subjects", Json::array({subject}));
  }
}

void add_optional_roles(std::vector<Json>& objects, const manager::HostDeclarations& declared) {
  const std::string& host = declared.config.name;
  std::map<std::string, Json> roles;
  for (const bridge::Declarations& plugin : declared.plugins) {
    for (const auto& [target, verbs] : plugin.rbac.declared()) {
      if (!target.optional_role.empty()) roles[target.optional_role].push(policy_rule(target, verbs));
    }
  }
  for (const auto& [role, rules] : roles) {
    objects.push_back({{"apiVersion", concat(rbac_group, "/v1")},
                       {"kind", "ClusterRole"},
                       {"metadata",
                        {{"name", concat(host, "-", role)},
                         {"labels", api::host_labels(host).set("davit/optional", role)}}},
                       {"rules", rules}});
  }
}

}  // namespace

Json policy_rule(const bridge::RbacRules::Target& target, const std::set<std::string>& verbs) {
  return rule(target.group, target.resource, verbs);
}

// Argo CD also has to apply it server-side, since a large CRD does not fit in the annotation of a client-side
// apply.
Json protected_from_pruning(Json crd) {
  crd.edit("metadata")
      .edit("annotations")
      .set("helm.sh/resource-policy", "keep")
      .set("argocd.argoproj.io/sync-options", "Prune=false,Delete=false,ServerSideApply=true")
      .set("kustomize.toolkit.fluxcd.io/prune", "disabled");
  return crd;
}

std::string render_manifests(const manager::HostDeclarations& declared, const ManifestOptions& options) {
  const std::string ns = options.ns.empty() ? declared.config.admission.service_namespace : options.ns;
  if (!is_dns_label(ns)) throw Error(Code::Invalid, concat(quote(ns), " is not a valid namespace"));
  const auto wanted = [&](std::string_view part) {
    return !options.read_only && (options.only.empty() || std::ranges::count(options.only, part) > 0);
  };

  const webhook::WebhookSet webhooks = declared.webhook_set(ns);
  std::vector<Json> objects;
  if (options.read_only) add_rbac(objects, declared.config.name + "-plan", ns, plan_rules(declared));
  if (wanted("crds")) {
    for (const auto& crd : declared.crds(webhooks))
      objects.push_back(protected_from_pruning(Json::parse(crd.json)));
  }
  if (wanted("rbac")) {
    add_rbac(objects, declared.config.name, ns, all_rules(declared, webhooks));
    add_optional_roles(objects, declared);
  }
  for (const bool mutating : {true, false}) {
    Json configuration = webhook::webhook_configuration(webhooks, mutating, {});
    if (wanted("webhooks") && !configuration.is_null()) objects.push_back(std::move(configuration));
  }

  std::string out;
  for (const Json& object : objects) out += concat("---\n", config::write_yaml(object));
  return out;
}

}  // namespace davit::cli
