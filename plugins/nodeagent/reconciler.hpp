#pragma once

#include "nodeagent/apply/sync.hpp"
#include "nodeagent/node/root_fs.hpp"
#include "nodeagent/node/settings.hpp"

#include <davit/context.hpp>
#include <davit/result.hpp>

#include <chrono>
#include <optional>
#include <string>

namespace nodeagent {

struct Caches {
  davit::Cache secrets;
  davit::Cache nodes;
};

/// Reads the Secret and the Node, decides which revision to apply, runs a sync and updates the Node. Its only
/// key is the Secret's, so only one sync runs at a time.
class Reconciler {
 public:
  Reconciler(Settings settings, Caches caches);

  [[nodiscard]] davit::Key key() const { return {std::string(secret_namespace), settings_.secret_name}; }
  void set_controller(davit::Controller controller) { controller_ = controller; }

  void start(davit::Context& ctx);
  void stop();
  davit::Result reconcile(davit::Context& ctx, const davit::Key& key);

 private:
  using Clock = std::chrono::steady_clock;

  std::optional<davit::Object> find_node(davit::Context& ctx);
  /// Sets `due_secret_` to `latest`, unless `latest` is an update that must still wait for the Node's
  /// reconciliation delay.
  void delay_update(NodeContext& node, const davit::Object& latest);
  void update_node(NodeContext& node, const std::string& checksum) const;

  const Settings settings_;
  const Caches caches_;
  davit::Controller controller_;

  std::optional<RootFs> root_;
  OpenFile lock_;
  SyncState sync_state_;
  std::string node_name_;
  std::optional<davit::Object> due_secret_;
  std::optional<Clock::time_point> update_due_at_;
  std::chrono::nanoseconds delay_{};
  bool exiting_ = false;
};

}  // namespace nodeagent
