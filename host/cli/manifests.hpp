#pragma once

#include "manager/plugin_set.hpp"

#include <string>
#include <vector>

namespace davit::cli {

struct ManifestOptions {
  /// Of "crds", "rbac" and "webhooks". None: all.
  std::vector<std::string> only;
  /// The host's own namespace. Empty: that of the admission service in the config.
  std::string ns;
};

/// The objects that the host and its plugins need in a cluster, as YAML documents.
std::string render_manifests(const manager::PluginSet& plugins, const ManifestOptions& options);

}  // namespace davit::cli
