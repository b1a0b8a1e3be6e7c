#pragma once

#include "bridge/instance.hpp"
#include "config/config.hpp"

#include <list>
#include <string>

namespace davit::cli {

/// A config, and its enabled plugins loaded and set up. Making one needs no cluster.
struct PluginSet {
  /// Throws `Code::Invalid` for any fault in the file or in a plugin.
  static PluginSet load(const std::string& file);

  /// Whether the host takes a Lease.
  [[nodiscard]] bool elects() const;

  config::Config config;
  std::list<bridge::Instance> instances;
};

}  // namespace davit::cli
