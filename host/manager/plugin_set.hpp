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

/// A config together with its enabled plugins, loaded and set up. Creating one needs no cluster.
struct PluginSet {
  /// Returns the config file, and each path that an enabled plugin could be loaded from. It loads no plugin,
  /// and never throws.
  static std::set<std::string> files_to_watch(const std::string& file);

  /// `read` reads the config and loads the libraries, and `set_up` then runs each plugin's setup. Both throw
  /// `Code::Invalid` for any error.
  static PluginSet read(const std::string& file);
  void set_up();

  /// Does `read` and `set_up`, and configures logging between them. It is for a process that has just
  /// started.
  static PluginSet load(const std::string& file);

  /// Whether the host takes a Lease.
  [[nodiscard]] bool needs_lease() const;

  [[nodiscard]] webhook::WebhookSet webhook_set(const std::string& own_namespace) const;

  /// The plugins' CRDs. Those that are converted name the webhook, so that they fail rather than
  /// lose fields until the host has added its CA.
  [[nodiscard]] std::vector<crds::WantedCrd> crds(const webhook::WebhookSet& webhooks) const;

  config::Config config;
  std::map<std::string, bridge::Library> libraries;
  std::list<bridge::Instance> instances;
};

}  // namespace davit::manager
