#pragma once

#include "manager/plugin_set.hpp"

#include <string>
#include <vector>

namespace davit::cli {

struct ChartValuesOptions {
  /// The plugins to print. If there are none, all enabled ones that davit does not ship are printed.
  std::vector<std::string> plugins;
  /// The image that holds the plugins, and the Secret that holds their secret settings. If one is empty, it
  /// is left for other values to set.
  std::string image;
  std::string secret;
};

/// Returns the Helm values, as YAML, that add plugins from another image to a release of davit's chart.
std::string render_chart_values(const manager::PluginSet& enabled, const ChartValuesOptions& options);

}  // namespace davit::cli
