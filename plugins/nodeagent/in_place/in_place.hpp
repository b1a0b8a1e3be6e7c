// The job inPlace applies a config that needs a drain only once the node is drained, and then updates the
// kubelet, the OS and the node's credentials.
#pragma once

#include "nodeagent/agent/agent.hpp"
#include "nodeagent/apply/sync.hpp"
#include "nodeagent/in_place/progress.hpp"

#include <davit/setup.hpp>

#include <optional>

namespace nodeagent {

void allow_in_place_updates(davit::Setup& setup);

/// A filter for the updates of the Node that an in-place update waits for.
bool has_new_update_status(const davit::Object& before, const davit::Object& after);

/// The part that an in-place update plays in one sync. If the job is off, it plays none.
class InPlaceUpdate {
 public:
  InPlaceUpdate(Agent& agent, NodeContext& node, Progress& progress, const Revision& revision);

  /// If this is set, the revision must not be applied yet, and the sync keeps the last applied config.
  [[nodiscard]] const std::optional<Wait>& obstacle() const { return obstacle_; }
  /// Returns whether this sync is part of an update of a drained node.
  [[nodiscard]] bool is_due() const { return is_due_; }

  // The sync calls the following functions in this order, and only if the update is due.

  /// Records the update's tasks in the journal.
  void begin();
  void before_unit_jobs(std::span<const Step> jobs);
  /// Call this once the config is applied. Returns nothing when the update has ended.
  std::optional<Wait> finish();

 private:
  void decide(const Revision& revision);
  void delete_pods();

  Agent& agent_;
  NodeContext& node_;
  Progress& progress_;
  std::optional<InPlaceSpec> spec_;
  std::string revision_;
  std::set<Task> tasks_;
  std::optional<Wait> obstacle_;
  bool is_due_ = false;
};

}  // namespace nodeagent
