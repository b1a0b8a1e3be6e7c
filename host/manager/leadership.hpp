#pragma once

#include "bridge/blockers.hpp"
#include "config/config.hpp"
#include "leaderelection/leader_elector.hpp"
#include "leaderelection/plugin_announcer.hpp"
#include "os/cancel_scope.hpp"
#include "os/cleanup.hpp"

#include <prometheus/registry.h>

#include <condition_variable>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <string_view>

namespace davit::telemetry {
class Metrics;
}

namespace davit::manager {

/// Competes for the host's Lease while some controller needs leadership. Losing the Lease exits the process.
class Leadership {
 public:
  /// `client` must be used only for Leases, so that a renewal is never queued behind other writes.
  Leadership(const config::Config& config, std::string ns, api::Client& client, telemetry::Metrics& metrics);

  /// Call this before the first list, if the Lease will be needed. A host that finds the Lease free here does
  /// not have to relist when it becomes the leader.
  void read_before_start(const os::CancelScope& scope);
  /// Competes for the Lease for these plugins. With none, releases it within `scope`. Leave a plugin out only
  /// once none of its reconciles is running.
  void set_plugins(const std::set<std::string>& plugins, const os::CancelScope& scope);

  // Any thread may call the methods below.

  /// Waits until this replica is the leader, and no other host of the release reconciles the plugin. Returns
  /// a time by which every earlier leader had stopped writing, or nothing if the scope ends first.
  std::optional<os::Instant> wait_until_leading(const std::string& plugin, const os::CancelScope& scope);
  /// Returns what keeps the leader from starting the plugin, if anything does.
  [[nodiscard]] std::optional<bridge::Blocker> blocker_of(const std::string& plugin) const;
  /// See `LeaderElector::check_still_leader`.
  void check_still_leader() const;
  /// Returns "leader", "standby", "not needed" or "off".
  [[nodiscard]] std::string_view state() const;
  /// Returns the holder of the Lease as it was last seen, or an empty string.
  [[nodiscard]] std::string leader() const;

 private:
  [[nodiscard]] std::shared_ptr<leaderelection::LeaderElector> elector() const;
  [[nodiscard]] std::shared_ptr<leaderelection::LeaderElector> make_elector() const;
  void compete(const std::set<std::string>& plugins);

  const config::Config& config_;
  const std::string ns_;
  api::Client& client_;
  telemetry::Metrics& metrics_;
  /// An elector that has read the Lease in `read_before_start`, and does not compete yet.
  std::shared_ptr<leaderelection::LeaderElector> prepared_;

  mutable std::mutex mutex_;
  std::condition_variable_any began_;
  std::shared_ptr<leaderelection::LeaderElector> elector_;
  std::shared_ptr<leaderelection::PluginAnnouncer> announcer_;
  prometheus::Registry series_;
  os::Cleanup exposed_;
};

}  // namespace davit::manager
