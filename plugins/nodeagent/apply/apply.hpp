// Runs the steps of a plan on the node.
#pragma once

#include "nodeagent/image/probes.hpp"
#include "nodeagent/node/node_context.hpp"
#include "nodeagent/node/state_directory.hpp"
#include "nodeagent/plan/plan.hpp"

#include <cstdint>
#include <functional>
#include <span>

namespace nodeagent {

enum class SyncResult : std::uint8_t {
  Applied,
  /// The Node's checksum must not be updated: probes are still waiting, the update was rolled back, it is
  /// another node's turn, or this is a dry run.
  NotApplied,
  /// The agent's own unit has changed. The process must exit, and the next process finishes the sync.
  Exiting,
};

/// Thrown when a unit fails during an update that can be rolled back.
class UnitFailure : public Error {
 public:
  UnitFailure(std::string_view unit, std::string_view cause)
      : Error(Code::Failed, concat(unit, ": ", cause)) {}
};

/// Edits of config.toml that made containerd fail, and that have been undone.
struct RejectedEdits {
  std::string fingerprint;
  std::string cause;
};

/// Receives the steps that restart and stop units, just before they run.
using BeforeUnitJobs = std::function<void(std::span<const Step>)>;

struct ApplyInput {
  const Config& config;
  const ObservedState& observed;
  const Plan& plan;
  /// If true, `apply` takes a rollback snapshot first, and throws `UnitFailure` when a unit fails.
  bool can_roll_back = false;
  /// `apply` sets this if it undoes the edits of config.toml.
  RejectedEdits& rejected_edits;
  /// This may be empty.
  BeforeUnitJobs before_unit_jobs;
};

/// Runs the plan's steps in order, except for the Bootstrap stage, which is left to the caller. At every
/// moment the journal on disk lists everything that may have been changed, apart from repairs of drift.
SyncResult apply(NodeContext& node, StateDirectory& state, Probes& probes, const ApplyInput& input);

}  // namespace nodeagent
