#pragma once

#include "config/config.hpp"
#include "leaderelection/lease_observer.hpp"
#include "manager/host_declarations.hpp"
#include "os/cancel_scope.hpp"

#include <map>
#include <set>
#include <string>

namespace davit::api {
class Client;
}

namespace davit::manager {

/// Restores the `spec.conversion` that the host replaced under a plugin's Lease, once it no longer converts
/// that CRD. The records are on the CRDs, so a process that never ran the plugin can do this. It is not
/// thread-safe.
class ConversionRestorer {
 public:
  /// `identity` is this process's holderIdentity on plugins' Leases.
  ConversionRestorer(const config::Config& config, api::Client& client, std::string identity);

  /// Call this at start and after each reload.
  void set_declarations(const HostDeclarations& declared);
  /// Call this about once a second. It sends no request unless there may be something to restore, and logs
  /// its own failures.
  void poll(const os::CancelScope& scope);

 private:
  bool restore_all(const os::CancelScope& scope);
  bool restore(const std::string& name, const os::CancelScope& scope);
  bool is_held_by_another_replica(const std::string& lease, const os::CancelScope& scope);

  const config::Config& config_;
  api::Client& client_;
  const std::string identity_;
  std::set<std::string> converted_;
  bool has_had_a_lease_ = false;
  /// While a plugin with a Lease is disabled, a replica with an older config may replace a conversion again.
  bool keeps_looking_ = false;
  os::Instant due_ = os::Instant::max();
  std::string last_error_;
  std::map<std::string, leaderelection::LeaseObserver> observers_;
};

}  // namespace davit::manager
