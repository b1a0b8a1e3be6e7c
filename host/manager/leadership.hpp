#pragma once

#include "config/config.hpp"
#include "leaderelection/elector.hpp"
#include "os/cancel_scope.hpp"
#include "os/cleanup.hpp"

#include <prometheus/registry.h>

#include <condition_variable>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>

namespace davit::telemetry {
class Metrics;
}

namespace davit::manager {

/// Competes for the host's Lease while some controller needs it. Losing it ends the process.
class Leadership {
 public:
  /// Give it a client of its own.
  Leadership(const config::Config& config, std::string ns, api::Client& client, telemetry::Metrics& metrics);

  /// Call it before the first list, if the Lease will be needed. A host that finds the Lease free here does
  /// not have to list a second time when it becomes the leader.
  void look_early(const os::CancelScope& scope);
  /// Starts to compete, or frees the Lease within the scope. Say false only once no reconcile needs it.
  void set_needed(bool needed, const os::CancelScope& scope);

  // Safe from any thread.

  /// Returns a time by which every earlier leader had stopped writing, or nothing if the scope ends first.
  std::optional<os::Instant> wait_until_leading(const os::CancelScope& scope);
  /// See `Elector::check_not_deposed`.
  void fence() const;
  /// "leader", "standby", "not needed" or "off".
  [[nodiscard]] std::string_view state() const;

 private:
  [[nodiscard]] std::shared_ptr<leaderelection::Elector> elector() const;
  [[nodiscard]] std::shared_ptr<leaderelection::Elector> make_elector() const;
  void compete();

  const config::Config& config_;
  const std::string ns_;
  api::Client& client_;
  telemetry::Metrics& metrics_;
  /// It has read the Lease, and does not compete yet.
  std::shared_ptr<leaderelection::Elector> prepared_;

  mutable std::mutex mutex_;
  std::condition_variable_any began_;
  std::shared_ptr<leaderelection::Elector> elector_;
  prometheus::Registry series_;
  os::Cleanup exposed_;
};

}  // namespace davit::manager
