#pragma once

#include "nodeagent/agent/config_secret.hpp"
#include "nodeagent/agent/node_finder.hpp"
#include "nodeagent/node/node_context.hpp"

#include <davit/setup.hpp>

#include <atomic>
#include <map>
#include <mutex>
#include <string_view>

namespace nodeagent {

/// What the syncs and the jobs share. Each of them is a controller, with the Secret's key as its only key.
/// This class is thread-safe once it has started.
class Agent {
 public:
  explicit Agent(davit::Setup& setup);

  /// Completes the settings from the files on the node, and locks the state directory. Throws if
  /// `agentConfigDir` has no valid file.
  void start(davit::Context& ctx);
  void stop() { lock_ = {}; }

  [[nodiscard]] const Settings& settings() const { return settings_; }
  [[nodiscard]] NodeFinder& nodes() { return nodes_; }
  [[nodiscard]] const ConfigSecret& secret() const { return secret_; }

  /// Makes the Node's creation, its deletion and each update that passes `filter` enqueue the controller's
  /// key.
  void watch_node(davit::ControllerSetup& controller, davit::Filter filter) const;

  void add_job(Job job, davit::Controller controller) { controllers_.emplace(job, controller); }
  /// Runs the job after at most `delay`, if it is on.
  void wake(davit::Context& ctx, Job job, std::chrono::nanoseconds delay = {}) const;

  /// Returns whether the settings would be different if the agent started now, because of the file in
  /// `agentConfigDir`. Throws if that has no valid file.
  [[nodiscard]] bool has_outdated_settings(const NodeContext& node) const;

  /// Asks the host to exit with status 0, so that systemd or the kubelet starts a new process. No sync or job
  /// begins after this.
  void exit(davit::Context& ctx, std::string_view reason);
  [[nodiscard]] bool is_exiting() const { return is_exiting_; }
  /// Makes `exit` wait until the lock is released, for a command that must not be killed halfway.
  [[nodiscard]] std::unique_lock<std::mutex> postpone_exit() { return std::unique_lock(exit_mutex_); }

 private:
  Settings settings_;
  NodeFinder nodes_;
  ConfigSecret secret_;
  std::multimap<Job, davit::Controller> controllers_;
  OpenFile lock_;
  std::mutex exit_mutex_;
  std::atomic<bool> is_exiting_ = false;
};

}  // namespace nodeagent
