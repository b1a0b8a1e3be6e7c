#pragma once

#include "leaderelection/leader_elector.hpp"
#include "leaderelection/lease_observer.hpp"

#include <condition_variable>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <thread>

namespace davit::leaderelection {

/// Keeps the hosts of one release, which are called siblings, from reconciling the same plugin at once.
///
/// The leader of each host announces its plugins in an annotation on its own Lease. It may start one only if
/// it has announced it, and has then listed its siblings' Leases and found that none announces it too. Of two
/// hosts that do so at once, at least one sees the other. A host that sees another withdraws, and tries again
/// once that has withdrawn, released its Lease or let it expire. This class is thread-safe.
class PluginAnnouncer {
 public:
  using Plugins = std::set<std::string>;

  /// Why the leader may not start a plugin.
  struct Obstacle {
    /// The host that announces it. This is empty if the Leases cannot be listed.
    std::string sibling;
  };

  /// Construct this before `elector` is started, so that its first write announces `plugins`.
  PluginAnnouncer(api::Client& client, std::shared_ptr<LeaderElector> elector, std::string release,
                  Plugins plugins);

  /// Leave a plugin out only once none of its reconciles is running.
  void set_plugins(Plugins plugins);
  /// Waits until this replica leads and may start the plugin. Returns a time by which every earlier leader
  /// and sibling had stopped its writes, or nothing if the scope ends first.
  std::optional<os::Instant> wait_until_exclusive(const std::string& plugin, const os::CancelScope& scope);
  [[nodiscard]] std::optional<Obstacle> obstacle_to(const std::string& plugin);

 private:
  struct Sibling {
    LeaseObserver lease;
    /// This is absent if its holder announces nothing, as release 1.0 does, and so may run any plugin.
    std::optional<Plugins> plugins;
  };

  void run(const os::CancelScope& scope);
  void decide(const Plugins& announced, bool has_listed);
  void announce(const Plugins& plugins);
  bool observe_siblings(const os::CancelScope& scope);
  [[nodiscard]] std::optional<Obstacle> sibling_announcing(const std::string& plugin) const;

  api::Client& client_;
  const std::shared_ptr<LeaderElector> elector_;
  const std::string release_;
  // Only the announcer's thread uses the next two members.
  std::map<std::string, Sibling> siblings_;
  std::string last_error_;

  std::mutex mutex_;
  std::condition_variable_any changed_;
  Plugins wanted_;
  /// The plugins that may run, each with the time by which the siblings had stopped it.
  std::map<std::string, os::Instant> exclusive_;
  std::map<std::string, Obstacle> obstacles_;
  std::jthread thread_;
};

}  // namespace davit::leaderelection
