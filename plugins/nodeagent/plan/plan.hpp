// What a pass is to do, as a function of the old config, the new one, and what is on the node.
#pragma once

#include "nodeagent/config/config.hpp"
#include "nodeagent/plan/journal.hpp"

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

namespace nodeagent {

enum class Drift : std::uint8_t { Repair, Report, Off };

struct Policy {
  std::string self_unit;
  Drift drift = Drift::Repair;
  std::set<std::string> drift_ignore;
};

struct FileState {
  enum class Type : std::uint8_t { Absent, Regular, Link, Other };

  Type type = Type::Absent;
  unsigned mode = 0;
  std::uint64_t size = 0;
  /// Of a regular file, if it was asked for.
  std::string sha256;
  /// The same for two paths that symbolic links make one. Empty if its folder does not exist.
  std::string identity;
};

/// What is on the node.
struct ObservedState {
  std::map<std::string, FileState> files;
  std::map<std::string, UnitState> units;
  /// What config.toml should become, if that is not what it is.
  std::optional<std::string> containerd_config;
  /// The upstreams whose probes have been answered.
  std::set<std::string> reachable;
  bool has_node = false;
};

/// In order. The journal is made durable between any two.
enum class Stage : std::uint8_t {
  ConflictingFiles,  ///< Removed files where a folder is now needed.
  Containerd,
  Files,
  Registries,
  Images,
  UnitFiles,
  Enablement,
  RemovedUnits,
  RemovedUnitFiles,
  Reload,
  Exit,
  Jobs,
  AfterProbes,
  RemovedRegistries,
  RemovedFiles,
  Bootstrap,
};

enum class Action : std::uint8_t {
  Write,
  SetMode,
  Delete,
  Prune,  ///< Deletes a folder, but for what the config has in it.
  Probe,
  Enable,
  Reenable,  ///< Also drops the links that its install rules no longer ask for.
  Disable,
  Restart,
  Stop,
  Reload,
  Exit,
};

struct Step {
  Stage stage = Stage::Files;
  Action action = Action::Write;
  std::string target;
  std::string reason;
  /// What is wrong with the target, if this repairs drift.
  std::string drift;

  [[nodiscard]] bool targets_path() const { return action <= Action::Prune; }
  [[nodiscard]] bool targets_unit() const { return action >= Action::Enable && action <= Action::Stop; }
};

struct Plan {
  std::vector<Step> steps;
  /// The journal that must be durable before the first step. It owes all that the steps will make necessary.
  Journal journal;
  /// Drift that is only reported: its description, by something that changes when the finding does.
  std::map<std::string, std::string> reported_drift;
};

/// `journal` stands for the old config, and the bytes of `config`'s Secrets are filled in.
Plan make_plan(const Journal& journal, const Config& config, const ObservedState& observed,
               const Policy& policy);

/// The steps that put back what `journal.snapshot` holds, in the order given. Its journal is the one for
/// afterwards, from which a plan for the old config does the reload and the jobs.
Plan make_rollback_plan(const Journal& journal, const Policy& policy);

/// An array of {action, target, reason}.
Json describe(const std::vector<Step>& steps);

}  // namespace nodeagent
