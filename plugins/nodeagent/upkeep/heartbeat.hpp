// The job heartbeat renews a Lease, from which Gardener learns that the agent is running.
#pragma once

#include "nodeagent/agent/job.hpp"

#include <davit/time.hpp>

namespace nodeagent {

/// Returns the Node's heartbeat Lease, renewed at `now`. `lease` is null if it does not exist, and the result
/// is then owned by the Node. An existing Lease gets the Node as its owner only with `may_change_owner`.
Json renew_heartbeat(Json lease, const Json& node, davit::Time now, bool may_change_owner);

void declare_heartbeat(davit::Setup& setup, const std::shared_ptr<Agent>& agent);

}  // namespace nodeagent
