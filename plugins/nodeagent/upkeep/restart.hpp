// The job restart restarts the services that an annotation of the Node lists.
#pragma once

#include "nodeagent/agent/job.hpp"

#include <set>
#include <string>
#include <string_view>

namespace nodeagent {

struct RestartRequest {
  /// Each name ends in ".service".
  std::set<std::string> services;
  /// The items that cannot be the name of a unit.
  std::set<std::string> invalid;
};

/// Reads the annotation's value, which is a list with commas. It ignores empty items and the spaces around an
/// item.
RestartRequest read_restart_request(std::string_view text);

void declare_restart(davit::Setup& setup, const std::shared_ptr<Agent>& agent);

}  // namespace nodeagent
