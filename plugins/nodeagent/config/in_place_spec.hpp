#pragma once

#include "nodeagent/base/names.hpp"
#include "nodeagent/base/version.hpp"

#include <davit/time.hpp>

#include <optional>
#include <string>
#include <vector>

namespace nodeagent {

/// The fields `spec.inPlaceUpdates` and `status.inPlaceUpdates` of an OperatingSystemConfig.
struct InPlaceSpec {
  /// The version as the config spells it. It is empty, or `parse_version` accepts it.
  std::string os_version;
  /// The program that updates the OS, followed by its arguments. It is empty if the config has none.
  std::vector<std::string> os_command;
  std::optional<Version> kubelet;
  /// When the latest rotations of the cluster's CAs and of its ServiceAccount signing key began.
  std::optional<davit::Time> ca_rotation;
  std::optional<davit::Time> key_rotation;
};

/// Returns nothing if the document has no `spec.inPlaceUpdates`. Throws `Code::Invalid`, naming the field.
std::optional<InPlaceSpec> read_in_place_spec(const Json& document);

}  // namespace nodeagent
