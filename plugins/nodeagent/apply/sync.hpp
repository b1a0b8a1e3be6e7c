#pragma once

#include "nodeagent/apply/apply.hpp"
#include "nodeagent/image/probes.hpp"
#include "nodeagent/node/node_context.hpp"
#include "nodeagent/node/state_directory.hpp"

#include <map>
#include <string>

namespace nodeagent {

/// A config that is due.
struct Revision {
  Config config;
  /// Of osc.yaml. It tells revisions apart, whereas the checksum is only a name that someone gave.
  std::string sha256;
  std::string checksum;
};

/// What one pass leaves in memory for the next.
struct SyncState {
  Probes probes;
  /// The drift that has been reported.
  std::map<std::string, std::string> reported_drift;
};

/// Brings the node to the revision or, if that has been rolled back, to the last applied config.
SyncResult run_sync(NodeContext& node, SyncState& sync_state, Revision revision);

}  // namespace nodeagent
