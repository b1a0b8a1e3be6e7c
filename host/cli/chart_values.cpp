#include "cli/chart_values.hpp"

#include "bridge/catalog.hpp"
#include "cli/manifests.hpp"
#include "config/secrets.hpp"
#include "config/yaml.hpp"

#include <davit/error.hpp>
#include <davit/names.hpp>
#include <davit/text.hpp>

#include <algorithm>
#include <filesystem>
#include <map>
#include <set>

namespace davit::cli {
namespace {

// The chart mounts a plugin's Secret in a directory below this, which has the plugin's name.
constexpr std::string_view secrets_in_pod = "/etc/davit-secrets";

Json as_list(const std::map<std::string, Json>& rules, std::string_view label) {
  Json list = Json::array();
  for (const auto& [name, its_rules] : rules) list.push({{label, name}, {"rules", its_rules}});
  return list;
}

// A Service can reach only a listener that has a fixed port, and that accepts connections from outside its
// Pod.
bool can_have_service(const config::Listen& address) {
  const bool is_loopback =
      address.host == "localhost" || address.host == "::1" || address.host.starts_with("127.");
  return address.port != 0 && !is_loopback;
}

// Every member is printed, and none is a mapping. Otherwise `helm upgrade --reuse-values` would keep what an
// earlier version of the plugin declared.
Json declared_values(const bridge::Declarations& plugin) {
  Json values{{"rules", Json::array()},     {"clusterRules", Json::array()},
              {"crds", Json::array()},      {"conversions", Json::array()},
              {"listeners", Json::array()}, {"namespaceMetrics", plugin.keeps_series_by_namespace()}};
  std::map<std::string, Json> by_namespace;
  std::map<std::string, Json> by_role;
  for (const auto& [target, verbs] : plugin.rbac.declared()) {
    Json* list = &values.edit(target.cluster_scoped ? "clusterRules" : "rules");
    if (!target.optional_role.empty()) {
      list = &by_role[target.optional_role];
    } else if (!target.ns.empty()) {
      list = &by_namespace[target.ns];
    }
    list->push(policy_rule(target, verbs));
  }
  for (const auto& crd : plugin.crds) values.edit("crds").push(protected_from_pruning(Json::parse(crd.json)));
  for (const auto& conversion : plugin.conversions) values.edit("conversions").push(conversion.crd);
  for (const auto& listener : plugin.listeners) {
    if (can_have_service(listener.address))
      values.edit("listeners").push({{"name", listener.name}, {"port", listener.address.port}});
  }
  return values.set("namespaceRules", as_list(by_namespace, "namespace"))
      .set("optionalRoles", as_list(by_role, "name"));
}

// Returns the settings with each secret read from a key of the plugin's Secret, and adds those to `keys`.
Json settings_in_pod(const bridge::Instance& plugin, std::set<std::string>& keys) {
  const auto from_secret = [&](const std::vector<std::string>& path) -> Json {
    std::string key = join(path, ".");
    const auto is_unfit = [](char c) { return c != '.' && c != '-' && !is_label_value({&c, 1}); };
    std::ranges::replace_if(key, is_unfit, '_');
    if (!keys.insert(key).second)
      throw Error(Code::Invalid,
                  concat("plugin ", plugin.name(), ": two secret settings would have the key ", key));
    return {{"valueFrom", {{"file", concat(secrets_in_pod, "/", plugin.name(), "/", key)}}}};
  };
  return config::with_secrets_replaced(plugin.config().written_settings, plugin.library().config_schema(),
                                       from_secret);
}

bool is_shipped(const bridge::Instance& plugin) {
  const auto shipped = bridge::Catalog({}).all();
  std::error_code unknown;
  return shipped.contains(plugin.name()) &&
         std::filesystem::equivalent(shipped.at(plugin.name()), plugin.library().path(), unknown);
}

void check_options(const manager::PluginSet& enabled, const ChartValuesOptions& options) {
  for (const std::string& name : options.plugins) {
    if (std::ranges::count(enabled.instances, name, &bridge::Instance::name) == 0)
      throw Error(Code::Invalid, concat("the config does not enable the plugin ", quote(name)));
  }
  if (!options.secret.empty() && !is_dns_subdomain(options.secret))
    throw Error(Code::Invalid, concat(quote(options.secret), " is not a valid name for a Secret"));
}

}  // namespace

std::string render_chart_values(const manager::PluginSet& enabled, const ChartValuesOptions& options) {
  check_options(enabled, options);
  std::string comments =
      "# Values for davit's Helm chart. Print them again when a plugin or its config changes.\n";
  Json plugins;
  for (const bridge::Instance& plugin : enabled.instances) {
    if (options.plugins.empty() ? is_shipped(plugin)
                                : std::ranges::count(options.plugins, plugin.name()) == 0)
      continue;
    const bridge::Declarations& declared = plugin.declarations();
    std::set<std::string> keys;
    Json entry{{"enabled", true},
               {"config", settings_in_pod(plugin, keys)},
               {"rights", plugin.config().rbac_rules},
               {"webhooks", !declared.webhooks.empty() || !declared.conversions.empty()},
               {"declares", declared_values(declared)}};
    if (const auto& lease = plugin.config().lease)
      entry.set("lease", {{"namespace", lease->ns}, {"name", lease->name}});
    if (!options.image.empty()) entry.set("image", options.image);
    if (!keys.empty()) {
      if (!options.secret.empty()) entry.set("secret", options.secret);
      comments += concat("# The Secret that plugins.", plugin.name(),
                         ".secret names must have these keys: ", join(keys, ", "), "\n");
    }
    plugins.set(plugin.name(), std::move(entry));
  }
  if (plugins.empty())
    throw Error(Code::Invalid,
                "the config enables no plugin from outside davit's own directory; name one with --plugin");
  return comments + config::write_yaml({{"plugins", plugins}});
}

}  // namespace davit::cli
