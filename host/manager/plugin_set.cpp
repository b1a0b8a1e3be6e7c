#include "manager/plugin_set.hpp"

#include "bridge/catalog.hpp"
#include "config/secrets.hpp"

#include <davit/error.hpp>
#include <davit/text.hpp>

#include <utility>

namespace davit::manager {

std::set<std::string> PluginSet::files_to_watch(const std::string& file) {
  std::set<std::string> files{file};
  try {
    const config::Config config = config::load_without_plugins(file);
    const bridge::Catalog catalog(config.plugin_path);
    for (const config::Plugin& plugin : config.plugins) {
      for (std::string& candidate : catalog.candidates(plugin.name, plugin.path))
        files.insert(std::move(candidate));
      files.merge(config::secret_files(plugin.settings, config.directory));
    }
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): no plugin matters until the file is put right.
  }
  return files;
}

PluginSet PluginSet::read(const std::string& file, config::AbsentSecrets absent) {
  PluginSet set;
  set.config = config::load(
      file,
      [&](const config::Config& so_far, const std::string& name, const std::string& path) {
        return set.libraries.emplace(name, bridge::Catalog(so_far.plugin_path).load(name, path))
            .first->second.config_schema();
      },
      absent);
  return set;
}

void PluginSet::set_up() {
  for (const config::Plugin& plugin : config.plugins)
    instances.emplace_back(std::move(libraries.at(plugin.name)), plugin);
  libraries.clear();
  declarations().check_names_are_unique();
}

PluginSet PluginSet::load(const std::string& file) {
  PluginSet set = read(file, config::AbsentSecrets::StandIn);
  log::configure(set.config.log_level, set.config.log_format);
  try {
    set.set_up();
  } catch (const Error& error) {
    if (set.config.absent_secrets.empty()) throw;
    throw Error(error.code(), concat(error.what(), "\nThese secrets had a stand-in for their value:\n",
                                     join(set.config.absent_secrets, "\n")));
  }
  return set;
}

HostDeclarations PluginSet::declarations() const {
  HostDeclarations all{.config = config};
  // After a reload, only the instances know which entries of which config file are running.
  all.config.plugins.clear();
  for (const bridge::Instance& instance : instances) {
    all.config.plugins.push_back(instance.config());
    all.plugins.push_back(instance.declarations());
  }
  return all;
}

}  // namespace davit::manager
