#pragma once

#include "leaderelection/leader_elector.hpp"

#include <mutex>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>

namespace davit::leaderelection {

/// Returns a new holderIdentity for a plugin's Lease. It ends in the host's release, so that its replicas
/// can tell each other from other programs.
std::string new_plugin_lease_identity(std::string_view release);
/// Returns whether `holder` is an identity that a replica of that release has made with the function above.
bool is_replica_of(std::string_view release, std::string_view holder);

/// One term on a Lease that belongs to another program: the wait for it, and the time for which it is held.
/// Once it is lost, only a new object can hold it again. This class is thread-safe.
class PluginLease {
 public:
  /// `options.identity` must come from `new_plugin_lease_identity(release)`.
  PluginLease(api::Client& client, LeaderElector::Options options, std::string release);

  /// Starts competing for the Lease, unless it already does.
  void compete();
  /// Returns a time by which every earlier holder had stopped writing, or nothing if the scope ends first.
  std::optional<os::Instant> wait_until_held(const os::CancelScope& scope);
  /// Throws `Code::Cancelled` unless the Lease is held, and its renew deadline has not passed.
  void check_held();
  /// A stop is requested on this token when the Lease is lost.
  [[nodiscard]] std::stop_token lost() const { return lost_.get_token(); }
  /// Returns the holder that was last seen, unless that is a replica of this release.
  [[nodiscard]] std::string other_program();

  /// Returns "NAMESPACE/NAME".
  [[nodiscard]] const std::string& title() const noexcept { return title_; }
  [[nodiscard]] LeaderElector& elector() noexcept { return elector_; }

 private:
  const std::string title_;
  const std::string release_;
  std::stop_source lost_;
  std::once_flag started_;
  LeaderElector elector_;
};

}  // namespace davit::leaderelection
