#pragma once

#include "bridge/instance.hpp"
#include "config/config.hpp"

#include <list>
#include <string>
#include <vector>

namespace davit::cli {

/// A config, and its enabled plugins loaded and set up. Making one needs no cluster.
struct PluginSet {
  /// Throws `Code::Invalid` for any fault in the file or in a plugin.
  static PluginSet load(const std::string& file);

  /// Whether the host takes a Lease.
  [[nodiscard]] bool elects() const;

  [[nodiscard]] admission::Registration registration(const std::string& own_namespace) const;

  /// The plugins' CRDs as JSON. Those that are converted name the webhook, so that they fail rather than
  /// lose fields until the host has added its CA.
  [[nodiscard]] std::vector<std::string> crds(const admission::Registration& registration) const;

  config::Config config;
  std::list<bridge::Instance> instances;
};

}  // namespace davit::cli
