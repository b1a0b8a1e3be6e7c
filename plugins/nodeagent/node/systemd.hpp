#pragma once

#include "nodeagent/plan/journal.hpp"

#include <davit/context.hpp>

#include <chrono>
#include <map>
#include <memory>
#include <string>

namespace nodeagent {

/// An error that systemd itself returned, as opposed to a failure to reach systemd.
class SystemdError : public Error {
 public:
  SystemdError(const std::string& message, bool is_unknown_unit)
      : Error(Code::Failed, message), is_unknown_unit_(is_unknown_unit) {}

  /// Returns whether systemd has no such unit, or finds its name or its unit file invalid.
  [[nodiscard]] bool is_unknown_unit() const noexcept { return is_unknown_unit_; }

 private:
  bool is_unknown_unit_;
};

/// A D-Bus client for systemd's manager, which lives for one sync. It connects on first use. Every wait ends
/// when the sync's context is cancelled.
class Systemd {
 public:
  /// An empty `address` means the system bus.
  Systemd(davit::Context& ctx, std::string address);
  ~Systemd();

  UnitState state_of(const std::string& unit);
  /// Returns how the unit has failed since it was last started explicitly, or an empty string if it has not.
  /// An automatic restart by systemd counts as a failure.
  std::string failure_of(const std::string& unit);

  void enable(const std::string& unit);
  void reenable(const std::string& unit);
  /// Disables a unit. This succeeds if systemd does not know the unit.
  void disable(const std::string& unit);
  void reload();

  /// Runs the jobs concurrently, and returns the cause of each failure by unit name. A job that is still
  /// running after 10 s is left to run, and counts as a success.
  std::map<std::string, std::string> run(const std::map<std::string, UnitJob>& jobs);

 private:
  class Connection;
  Connection& connection();

  davit::Context& ctx_;
  const std::string address_;
  std::unique_ptr<Connection> connection_;
};

}  // namespace nodeagent
