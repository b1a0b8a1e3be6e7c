#pragma once

#include "nodeagent/plan/unit_jobs.hpp"

#include <davit/context.hpp>
#include <davit/time.hpp>

#include <chrono>
#include <map>
#include <memory>
#include <string>
#include <vector>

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

/// Returns whether a service's property Result says that a run failed. An ExecCondition that is not met is no
/// failure.
inline bool is_failed_result(std::string_view result) {
  return result != "success" && !result.ends_with("-condition");
}

/// What a unit is doing. The strings are systemd's properties, and are empty if the unit's name is not valid.
struct UnitActivity {
  std::string load_state;
  std::string active_state;
  std::string sub_state;
  /// Whether the unit is inactive between its runs, as a oneshot service or one that a timer or a socket
  /// starts is. This is set only for an inactive unit.
  bool runs_on_demand = false;
  davit::Time changed_at;
};

class SystemdBus;

/// A D-Bus client for systemd's manager, which lives for one sync. It connects on first use. Every wait ends
/// when the sync's context is cancelled.
class Systemd {
 public:
  /// An empty `address` means the system bus.
  Systemd(davit::Context& ctx, std::string address);
  ~Systemd();

  // These three accept any name, even one that is not valid.

  UnitState state_of(const std::string& unit);
  UnitStatus status_of(const std::string& unit);
  UnitActivity activity_of(const std::string& unit);

  /// Returns what `systemctl is-enabled` prints, or an empty string if the unit has no file.
  std::string file_state_of(const std::string& unit);
  std::string sub_state_of(const std::string& unit);
  /// Returns how the unit has failed since `run` last started it, or an empty string if it has not. A failed
  /// run counts even if systemd has restarted the service since.
  std::string failure_of(const std::string& unit);
  /// Returns the instances of a template that are running, and with `and_failed` those that have failed.
  std::vector<std::string> instances_of(const std::string& unit, bool and_failed = false);
  /// Returns the units in a dependency property, such as "Triggers".
  std::vector<std::string> dependencies_of(const std::string& unit, const char* property);
  std::vector<std::string> command_lines_of(const std::string& unit);

  /// Enables a unit, or the unit that an alias names. This succeeds if the unit cannot be enabled by its
  /// nature, such as one that is generated. With `afresh`, the unit first loses the symlinks that it has.
  void enable(const std::string& unit, bool afresh = false);
  /// Disables a unit, or the unit that an alias names. This succeeds if systemd does not know the unit.
  void disable(const std::string& unit);
  void reload();

  struct Job {
    std::string unit;
    JobMethod method;
  };
  /// Queues the jobs in order and waits for them. Returns the cause of each failure by unit name. A job that
  /// is still running after 10 s is left to run, and counts as a success.
  std::map<std::string, std::string> run(const std::vector<Job>& jobs);

 private:
  SystemdBus& bus();
  std::string text_property(const std::string& unit, const char* name);
  /// Returns the name by which the unit is enabled and disabled.
  std::string install_name_of(const std::string& unit);

  davit::Context& ctx_;
  const std::string address_;
  std::unique_ptr<SystemdBus> bus_;
  /// The object path of the last job that `run` queued for each unit.
  std::map<std::string, std::string> last_jobs_;
};

}  // namespace nodeagent
