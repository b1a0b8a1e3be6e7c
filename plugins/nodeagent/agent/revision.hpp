#pragma once

#include "nodeagent/apply/sync.hpp"

namespace nodeagent {

/// Returns whether the Secret asks that nodes apply its config one at a time.
bool is_serial(const davit::Object& secret);

/// Reads and validates the config in the Secret. Throws `Code::Invalid`, also for a config that needs a job
/// that is off, or that would leave the agent unable to start.
Revision read_revision(const NodeContext& node, const davit::Object& secret);

}  // namespace nodeagent
