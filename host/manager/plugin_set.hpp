#pragma once

#include "bridge/instance.hpp"
#include "config/config.hpp"
#include "manager/host_declarations.hpp"

#include <list>
#include <map>
#include <set>
#include <string>
#include <vector>

namespace davit::manager {

/// A config together with its enabled plugins, loaded and set up. Creating one needs no cluster.
struct PluginSet {
  /// Returns the config file, each path that an enabled plugin could be loaded from, and the files of their
  /// secret settings. It loads no plugin, and never throws.
  static std::set<std::string> files_to_watch(const std::string& file);

  /// `read` reads the config and loads the libraries, and `set_up` then runs each plugin's setup. Both throw
  /// `Code::Invalid` for any error.
  static PluginSet read(const std::string& file, config::AbsentSecrets absent = config::AbsentSecrets::Fail);
  void set_up();

  /// Does `read` and `set_up`, and configures logging between them. It is for a command that starts no
  /// plugin, so a secret that is not available gets a stand-in.
  static PluginSet load(const std::string& file);

  [[nodiscard]] HostDeclarations declarations() const;

  config::Config config;
  std::map<std::string, bridge::Library> libraries;
  std::list<bridge::Instance> instances;
};

}  // namespace davit::manager
