#include "manager/plugin_set.hpp"

#include "bridge/catalog.hpp"

#include <davit/error.hpp>
#include <davit/text.hpp>

#include <algorithm>
#include <map>
#include <utility>

namespace davit::manager {
namespace {

// Two of one name would share series, a field manager or a schema.
void check_names_are_unique(const std::list<bridge::Instance>& instances) {
  std::map<std::string, std::string> claimed;
  for (const bridge::Instance& instance : instances) {
    const auto claim = [&](std::string_view kind, std::string_view name) {
      const auto [first, is_new] = claimed.emplace(concat(kind, " ", name), instance.name());
      if (is_new) return;
      throw Error(Code::Invalid, concat("plugin ", instance.name(), ": the ", first->first,
                                        " is already declared by ", first->second));
    };
    const bridge::Declarations& declared = instance.declarations();
    for (const davit_controller& controller : declared.controllers)
      claim("controller", controller.options.name);
    for (const davit_metric& metric : declared.metrics) claim("metric", metric.name());
    for (const bridge::Declarations::Crd& crd : declared.crds) claim("CRD", crd.name);
    for (const auto& conversion : declared.conversions) claim("conversion of", conversion.crd);
    for (const auto& webhook : declared.webhooks) {
      claim("webhook", webhook.hook.name);
      claim("path", webhook.hook.path);
    }
  }
}

}  // namespace

std::set<std::string> PluginSet::files_to_watch(const std::string& file) {
  std::set<std::string> files{file};
  try {
    const config::Config config = config::load_without_plugins(file);
    const bridge::Catalog catalog(config.plugin_path);
    for (const config::Plugin& plugin : config.plugins) {
      for (std::string& candidate : catalog.candidates(plugin.name, plugin.path))
        files.insert(std::move(candidate));
    }
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): no plugin matters until the file is put right.
  }
  return files;
}

PluginSet PluginSet::read(const std::string& file) {
  PluginSet set;
  set.config =
      config::load(file, [&](const config::Config& so_far, const std::string& name, const std::string& path) {
        return set.libraries.emplace(name, bridge::Catalog(so_far.plugin_path).load(name, path))
            .first->second.config_schema();
      });
  return set;
}

void PluginSet::set_up() {
  for (const config::Plugin& plugin : config.plugins)
    instances.emplace_back(std::move(libraries.at(plugin.name)), plugin);
  libraries.clear();
  check_names_are_unique(instances);
}

PluginSet PluginSet::load(const std::string& file) {
  PluginSet set = read(file);
  log::configure(set.config.log_level, set.config.log_format);
  set.set_up();
  return set;
}

bool PluginSet::needs_lease() const {
  return config.leader_election.enabled &&
         std::ranges::any_of(instances, &bridge::Instance::needs_leadership);
}

webhook::WebhookSet PluginSet::webhook_set(const std::string& own_namespace) const {
  webhook::WebhookSet all{.host = config.name,
                          .own_namespace = own_namespace,
                          .url = config.admission.url,
                          .service_namespace = config.admission.service_namespace,
                          .service_name = config.admission.service_name,
                          .namespaces = config.cluster.namespaces};
  for (const bridge::Instance& instance : instances) {
    for (const auto& webhook : instance.declarations().webhooks) all.webhooks.push_back(webhook.hook);
    for (const auto& conversion : instance.declarations().conversions)
      all.converted_crds.push_back(conversion.crd);
  }
  return all;
}

std::vector<crds::WantedCrd> PluginSet::crds(const webhook::WebhookSet& webhooks) const {
  std::vector<crds::WantedCrd> all;
  for (const bridge::Instance& instance : instances) {
    for (const auto& [name, text] : instance.declarations().crds) {
      all.push_back({name, text, std::string(instance.version()), instance.fingerprint()});
      if (std::ranges::count(webhooks.converted_crds, name) == 0) continue;
      Json crd = Json::parse(text);
      crd.edit("spec").set("conversion", webhook::conversion_settings(webhooks, {}));
      all.back().json = crd.dump();
    }
  }
  return all;
}

}  // namespace davit::manager
