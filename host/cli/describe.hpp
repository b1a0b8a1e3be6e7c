#pragma once

#include "manager/plugin_set.hpp"

#include <string>

namespace davit::cli {

/// Returns a table of the enabled plugins and of all others on the plugin path.
std::string list_plugins(const manager::PluginSet& enabled);

/// Describes one plugin's settings and declarations. A plugin that is not enabled is set up with its
/// defaults.
std::string describe_plugin(const manager::PluginSet& enabled, const std::string& name);

}  // namespace davit::cli
