#pragma once

#include "manager/plugin_set.hpp"

#include <string>

namespace davit::cli {

/// A table of the enabled plugins and of all others on the plugin path.
std::string list_plugins(const manager::PluginSet& enabled);

/// One plugin's settings and declarations: as configured if it is enabled, else with its defaults.
std::string describe_plugin(const manager::PluginSet& enabled, const std::string& name);

}  // namespace davit::cli
