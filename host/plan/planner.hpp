#pragma once

#include "bridge/library.hpp"
#include "config/config.hpp"
#include "os/cancel_scope.hpp"
#include "plan/manifest_files.hpp"
#include "plan/report.hpp"
#include "plan/source.hpp"

#include <map>
#include <set>
#include <string>
#include <vector>

namespace davit::plan {

/// Everything that a plan depends on, besides the cluster.
struct Inputs {
  /// Only the plugins in `config.plugins` are planned.
  config::Config config;
  std::map<std::string, bridge::Library> libraries;
  /// The plugins that are started even if they do not declare that they support plans.
  std::set<std::string> named_plugins;
  std::vector<Manifest> files;
  /// The namespace of the objects in `files` that have none.
  std::string default_namespace;
};

/// Runs a new instance of each plugin against `source`, and returns what they would do. Throws if a plugin's
/// setup fails, if the API server cannot be reached at all, or if the scope ends.
Report make_plan(const Inputs& inputs, Source& source, const os::CancelScope& scope);

}  // namespace davit::plan
