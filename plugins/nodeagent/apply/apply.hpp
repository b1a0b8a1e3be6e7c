// Carrying out a plan.
#pragma once

#include "nodeagent/image/probes.hpp"
#include "nodeagent/node/node_context.hpp"
#include "nodeagent/node/state_directory.hpp"
#include "nodeagent/plan/plan.hpp"

#include <cstdint>

namespace nodeagent {

enum class SyncResult : std::uint8_t {
  Applied,
  /// Nothing to publish: probes are waiting, the config was rejected, or this is a dry run.
  NotApplied,
  /// The process's own unit has changed, and its successor carries on.
  Exiting,
};

/// A unit did not survive an update that can be undone.
class UnitFailure : public Error {
 public:
  UnitFailure(std::string_view unit, std::string_view cause)
      : Error(Code::Failed, concat(unit, ": ", cause)) {}
};

struct ApplyInput {
  const Config& config;
  const ObservedState& observed;
  const Plan& plan;
  /// Whether to keep what is needed to undo it, and to throw `UnitFailure` when that is called for.
  bool can_roll_back = false;
};

/// Does the steps in order. At every instant the journal on disk knows all that may have been touched.
SyncResult apply(NodeContext& node, StateDirectory& state, Probes& probes, const ApplyInput& input);

}  // namespace nodeagent
