#pragma once

#include "bridge/instance.hpp"
#include "config/config.hpp"
#include "crds/crd_installer.hpp"

#include <list>
#include <map>
#include <set>
#include <string>
#include <vector>

namespace davit::manager {

/// A config, and its enabled plugins loaded and set up. Making one needs no cluster.
struct PluginSet {
  /// The config file, and each that could hold a plugin which it enables. It loads none, and never throws.
  static std::set<std::string> files_behind(const std::string& file);

  /// Reads the config and loads the libraries, but sets up none. These throw `Code::Invalid` for any fault.
  static PluginSet read(const std::string& file);
  void set_up();

  /// Both, for a process that has just started: it also configures logging.
  static PluginSet load(const std::string& file);

  /// Whether the host takes a Lease.
  [[nodiscard]] bool elects() const;

  [[nodiscard]] webhook::Registration registration(const std::string& own_namespace) const;

  /// The plugins' CRDs. Those that are converted name the webhook, so that they fail rather than
  /// lose fields until the host has added its CA.
  [[nodiscard]] std::vector<crds::WantedCrd> crds(const webhook::Registration& registration) const;

  config::Config config;
  std::map<std::string, bridge::Library> libraries;
  std::list<bridge::Instance> instances;
};

}  // namespace davit::manager
