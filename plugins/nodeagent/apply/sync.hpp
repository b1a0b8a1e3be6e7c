#pragma once

#include "nodeagent/apply/apply.hpp"
#include "nodeagent/image/probes.hpp"
#include "nodeagent/node/node_context.hpp"
#include "nodeagent/node/state_directory.hpp"

#include <functional>
#include <map>
#include <string>

namespace nodeagent {

/// One version of the config in the Secret.
struct Revision {
  Config config;
  /// The hash of osc.yaml, which identifies the revision. `checksum` cannot do that, because the author of
  /// the Secret chooses it.
  std::string sha256;
  std::string checksum;
};

/// The state that is kept in memory from one sync to the next.
struct SyncState {
  Probes probes;
  /// The drift that already has an Event, as in `Plan::reported_drift`.
  std::map<std::string, std::string> reported_drift;
  RejectedEdits rejected_edits;
  /// A sync sets this before it changes anything, and leaves it to the caller to clear.
  bool has_made_changes = false;
};

struct SyncOptions {
  /// If true, the revision must wait, and the sync only makes the node match the last applied config.
  bool keeps_last_applied = false;
  /// If false, the setting `rollback` does not apply to this sync.
  bool may_roll_back = true;
  /// This is called before the first change to files or units. If it returns false, the sync makes none.
  std::function<bool()> may_begin;
  BeforeUnitJobs before_unit_jobs;
};

/// Makes the node match `revision`. If that revision has been rolled back, makes the node match the last
/// applied config instead.
SyncResult run_sync(NodeContext& node, SyncState& sync_state, Revision& revision, const SyncOptions& options);

}  // namespace nodeagent
