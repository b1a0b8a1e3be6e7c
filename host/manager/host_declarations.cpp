#include "manager/host_declarations.hpp"

#include <davit/error.hpp>
#include <davit/selector.hpp>
#include <davit/text.hpp>

#include <algorithm>
#include <map>

namespace davit::manager {
namespace {

// Makes the API server call the webhook only for the namespaces that also match `selector`.
webhook::Webhook within_selector(webhook::Webhook webhook, const std::string& selector) {
  const Json terms = Selector::parse(selector).to_json()["matchExpressions"];
  for (const Json& term : terms.items())
    webhook.settings.edit("namespaceSelector").edit("matchExpressions").push(term);
  return webhook;
}

}  // namespace

void HostDeclarations::check_names_are_unique() const {
  std::map<std::string, std::string> declared_by{{concat("port ", config.admin.port), "admin.listen"}};
  if (!webhook_set({}).empty())
    declared_by.emplace(concat("port ", config.admission.listen.port), "admission.listen");
  for (const bridge::Declarations& plugin : plugins) {
    const auto add = [&](std::string_view kind, std::string_view name) {
      const auto [first, is_new] = declared_by.emplace(concat(kind, " ", name), plugin.name);
      if (is_new) return;
      throw Error(Code::Invalid, concat("plugin ", plugin.name, ": the ", first->first,
                                        " is already declared by ", first->second));
    };
    for (const auto& controller : plugin.controllers) add("controller", controller.options.name);
    for (const auto& metric : plugin.metrics) add("metric", metric.name);
    for (const auto& crd : plugin.crds) add("CRD", crd.name);
    for (const auto& conversion : plugin.conversions) add("conversion of", conversion.crd);
    for (const auto& listener : plugin.listeners) {
      add("listener", listener.name);
      if (listener.address.port != 0) add("port", concat(listener.address.port));
    }
    for (const auto& webhook : plugin.webhooks) {
      add("webhook", webhook.name);
      add("path", webhook.path);
    }
  }
}

const config::Plugin& HostDeclarations::entry_of(const bridge::Declarations& plugin) const {
  return *std::ranges::find(config.plugins, plugin.name, &config::Plugin::name);
}

std::set<std::string> HostDeclarations::plugins_needing_lease() const {
  std::set<std::string> names;
  for (const bridge::Declarations& plugin : plugins) {
    const config::Plugin& entry = entry_of(plugin);
    if (config.leader_election.enabled && plugin.needs_leadership() && !entry.lease &&
        entry.moving_to.empty())
      names.insert(plugin.name);
  }
  return names;
}

std::set<config::LeaseName> HostDeclarations::plugin_leases() const {
  std::set all(config.leases_of_disabled_plugins.begin(), config.leases_of_disabled_plugins.end());
  for (const config::Plugin& plugin : config.plugins) {
    if (plugin.lease) all.insert(*plugin.lease);
  }
  return all;
}

webhook::WebhookSet HostDeclarations::webhook_set(const std::string& own_namespace) const {
  webhook::WebhookSet all{.host = config.name,
                          .own_namespace = own_namespace,
                          .url = config.admission.url,
                          .service_namespace = config.admission.service_namespace,
                          .service_name = config.admission.service_name,
                          .namespaces = config.cluster.namespaces,
                          .release = config.release};
  for (const bridge::Declarations& plugin : plugins) {
    const config::Plugin& entry = entry_of(plugin);
    for (const auto& webhook : plugin.webhooks)
      all.webhooks.emplace_back(within_selector(webhook, config.cluster.namespace_selector)).plugin =
          plugin.name;
    for (const auto& conversion : plugin.conversions) {
      all.converted_crds.push_back(conversion.crd);
      if (entry.lease) all.leases_by_crd.emplace(conversion.crd, entry.lease->to_string());
      if (entry.moving_in) all.moves_by_crd.emplace(conversion.crd, webhook::WebhookSet::Move::In);
      if (!entry.moving_to.empty()) all.moves_by_crd.emplace(conversion.crd, webhook::WebhookSet::Move::Out);
    }
  }
  return all;
}

std::vector<crds::WantedCrd> HostDeclarations::crds(const webhook::WebhookSet& webhooks) const {
  std::vector<crds::WantedCrd> all;
  for (const bridge::Declarations& plugin : plugins) {
    const auto& lease = entry_of(plugin).lease;
    for (const auto& [name, text] : plugin.crds) {
      all.push_back({name, text, plugin.version, plugin.fingerprint, lease ? lease->to_string() : ""});
      if (std::ranges::count(webhooks.converted_crds, name) == 0) continue;
      Json crd = Json::parse(text);
      crd.edit("spec").set("conversion", webhook::conversion_settings(webhooks, {}));
      all.back().json = crd.dump();
    }
  }
  return all;
}

}  // namespace davit::manager
