// Updates the operating system, by running the config's command and waiting for the reboot.
#pragma once

#include "nodeagent/in_place/progress.hpp"

#include <optional>
#include <string>

namespace nodeagent {

struct OsFacts {
  /// If this is empty, any version will do.
  std::string wanted_version;
  std::string version;
  std::string boot_id;
  /// Whether the Node's annotation says that an update to the wanted version has begun.
  bool is_annotated = false;
  /// Whether the Node's label says that an update has failed.
  bool has_failed = false;
};

/// Returns the state that the update is in now, given the one in the journal. Returns nothing if the OS needs
/// no update.
std::optional<OsUpdate> review_os_update(const std::optional<OsUpdate>& recorded, const OsFacts& facts);

/// Returns the state that the update is in, from the files on the node. Throws if the OS's version is
/// unknown, or if an update is needed and the config has no command for it.
std::optional<OsUpdate> observe_os_update(const NodeContext& node, const Progress& progress,
                                          const InPlaceSpec& spec);

/// Takes the update one step further. Returns nothing once the node has booted into the wanted version.
std::optional<Wait> update_os(NodeContext& node, Progress& progress, const InPlaceSpec& spec);

}  // namespace nodeagent
