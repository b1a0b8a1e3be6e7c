#pragma once

#include "config/config.hpp"
#include "leaderelection/plugin_lease.hpp"
#include "os/cancel_scope.hpp"

#include <davit/json.hpp>

#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

namespace davit::manager {

/// Keeps the Leases that plugins name in their `lease` key. Plugins that name the same one share it, and a
/// plugin keeps its Lease through a reload. This class is thread-safe.
class PluginLeases {
 public:
  /// `client` must be used only for Leases, so that a renewal is never queued behind other writes.
  PluginLeases(const config::Config& config, std::string own_namespace, api::Client& client);

  /// Returns the current term on that Lease, or a new one if there is none or it is lost. Throws
  /// `Code::Invalid` for the host's own Lease.
  std::shared_ptr<leaderelection::PluginLease> term_on(const config::LeaseName& name);
  /// Releases each Lease that none of `plugins` needs. No reconcile that needs such a Lease may be running.
  void release_all_but(const std::vector<config::Plugin>& plugins, const os::CancelScope& scope);

  /// Returns whether this replica holds the Lease that is named as "NAMESPACE/NAME".
  [[nodiscard]] bool holds(const std::string& lease) const;
  /// Returns whether a Lease has been acquired since the last call.
  bool has_acquired_any();
  [[nodiscard]] bool empty() const;
  [[nodiscard]] const std::string& identity() const noexcept { return identity_; }

  /// Returns the entry of a plugin's Lease in /status.
  [[nodiscard]] Json describe(const std::string& plugin, const config::LeaseName& name, bool details) const;

 private:
  struct Term {
    std::shared_ptr<leaderelection::PluginLease> lease;
    bool was_seen_held = false;
  };

  [[nodiscard]] std::shared_ptr<leaderelection::PluginLease> find(const std::string& lease) const;

  const config::Config& config_;
  const std::string own_namespace_;
  api::Client& client_;
  /// All terms have the same identity, so a Lease that was only renewed too late need not expire first.
  const std::string identity_;
  mutable std::mutex mutex_;
  std::map<std::string, Term> terms_;
};

}  // namespace davit::manager
