// The job serial lets one node at a time apply a config. The node whose turn it is holds the Lease that has
// the name of the config's Secret. Only the Lease records who that is, so a restart changes nothing.
#pragma once

#include "nodeagent/agent/agent.hpp"
#include "nodeagent/agent/wait.hpp"

#include <davit/time.hpp>

#include <optional>

namespace nodeagent {

/// Returns the spec with which `holder` holds the Lease from `now` on, or nothing if another node holds it.
/// `spec` is null if the Lease does not exist.
std::optional<Json> claim_lease(const Json& spec, std::string_view holder, davit::Time now);

/// The Lease of one Secret, for one sync. It does nothing unless the Secret asks for serial updates, the Node
/// exists and the sync may make changes.
class SerialLease {
 public:
  SerialLease(const Agent& agent, NodeContext& node, const davit::Object& secret);

  /// Takes or renews the Lease. Returns what to wait for if another node holds it.
  std::optional<Wait> acquire();
  /// Frees the Lease if this node holds it, also if an earlier process took it.
  void release();

 private:
  const Agent& agent_;
  NodeContext& node_;
  const davit::Object& secret_;
  const bool is_needed_;
  bool is_acquired_ = false;
};

/// Renews the Lease for as long as this node holds it.
davit::Result renew_serial_lease(Agent& agent, NodeContext& node);

}  // namespace nodeagent
