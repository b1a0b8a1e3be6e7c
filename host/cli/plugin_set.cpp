#include "cli/plugin_set.hpp"

#include "bridge/catalog.hpp"

#include <davit/error.hpp>
#include <davit/text.hpp>

#include <algorithm>
#include <map>
#include <utility>

namespace davit::cli {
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
  }
}

}  // namespace

PluginSet PluginSet::load(const std::string& file) {
  std::map<std::string, bridge::Library> libraries;
  PluginSet set;
  set.config =
      config::load(file, [&](const config::Config& so_far, const std::string& name, const std::string& path) {
        return libraries.emplace(name, bridge::Catalog(so_far.plugin_path).load(name, path))
            .first->second.config_schema();
      });
  log::configure(set.config.log_level, set.config.log_format);
  for (const config::Plugin& plugin : set.config.plugins) {
    set.instances.emplace_back(std::move(libraries.at(plugin.name)), plugin);
  }
  check_names_are_unique(set.instances);
  return set;
}

bool PluginSet::elects() const {
  return config.leader_election.enabled &&
         std::ranges::any_of(instances, &bridge::Instance::needs_leadership);
}

}  // namespace davit::cli
