#pragma once

#include "nodeagent/plan/journal.hpp"

#include <davit/context.hpp>

#include <chrono>
#include <map>
#include <memory>
#include <string>

namespace nodeagent {

/// systemd has answered, and said no.
class SystemdError : public Error {
 public:
  SystemdError(const std::string& message, bool is_unknown_unit)
      : Error(Code::Failed, message), is_unknown_unit_(is_unknown_unit) {}

  /// It has no such unit, or can make nothing of its name or its file.
  [[nodiscard]] bool is_unknown_unit() const noexcept { return is_unknown_unit_; }

 private:
  bool is_unknown_unit_;
};

/// systemd's manager over D-Bus, for one pass. It connects on first use, and every wait ends with the pass.
class Systemd {
 public:
  /// An empty address means the system bus.
  Systemd(davit::Context& ctx, std::string address);
  ~Systemd();

  UnitState state_of(const std::string& unit);
  /// Why the unit counts as having failed since it was last started by hand, or nothing.
  std::string failure_of(const std::string& unit);

  void enable(const std::string& unit);
  void reenable(const std::string& unit);
  /// A unit that systemd does not know counts as disabled.
  void disable(const std::string& unit);
  void reload();

  /// Runs the jobs at once, and gives the cause of each that failed. One that outlasts 10 s is left to run.
  std::map<std::string, std::string> run(const std::map<std::string, UnitJob>& jobs);

 private:
  class Connection;
  Connection& connection();

  davit::Context& ctx_;
  const std::string address_;
  std::unique_ptr<Connection> connection_;
};

}  // namespace nodeagent
