// Computes the steps of a sync from the journal, the desired config and the observed state of the node. It
// does no I/O.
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
  /// The paths that a job writes, such as those of tokens. A sync never repairs or removes them.
  std::set<std::string> job_paths;
};

struct FileState {
  enum class Type : std::uint8_t { Absent, Regular, Link, Other };

  Type type = Type::Absent;
  unsigned mode = 0;
  std::uint64_t size = 0;
  /// The hash of a regular file's content. It is empty unless the caller of `RootFs::inspect` asked for it.
  std::string sha256;
  /// The device and inode of the parent directory, and the file's name. Two paths that reach the same file
  /// through symlinked directories have the same identity. It is empty if the parent does not exist.
  std::string identity;
};

/// The current state of the node, as `observe_node` found it.
struct ObservedState {
  std::map<std::string, FileState> files;
  std::map<std::string, UnitState> units;
  /// The content that config.toml should have. It is unset if the file needs no change or was not checked.
  std::optional<std::string> containerd_config;
  /// Says why containerd does not follow settings that have already been applied, or is empty.
  std::string containerd_conflict;
  /// Whether config.toml differs from its original only by the agent's edits, which the config no longer has.
  bool can_restore_containerd_config = false;
  /// The paths that have left the config, and that existed before the agent first wrote them.
  std::set<std::string> originals;
  /// The registry upstreams whose mirrors have all responded to a readiness probe.
  std::set<std::string> reachable;
  bool has_node = false;
};

/// The stages of a sync, in the order in which they run. The journal is written to disk before each stage.
enum class Stage : std::uint8_t {
  ConflictingFiles,  ///< Deletes removed files whose paths are now needed as directories.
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
  Restore,  ///< Puts back the file that the node had before the agent first wrote that path.
  Delete,
  Prune,  ///< Deletes a directory recursively, except for the config's files in it.
  Probe,
  Enable,
  Reenable,  ///< Enables a unit, and removes the symlinks that its [Install] section no longer asks for.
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
  /// Describes how the target has drifted, if this step repairs drift. Otherwise it is empty.
  std::string drift;

  [[nodiscard]] bool targets_path() const { return action <= Action::Prune; }
  [[nodiscard]] bool targets_unit() const { return action >= Action::Enable && action <= Action::Stop; }
};

struct Plan {
  std::vector<Step> steps;
  /// The journal to write to disk before the first step. It already lists the reload and the unit jobs that
  /// the steps make necessary, so a crash cannot lose them.
  Journal journal;
  /// Descriptions of the drift that is reported but not repaired. The key changes whenever the drifted item
  /// changes again, so that each change is reported once.
  std::map<std::string, std::string> reported_drift;
};

/// Returns the steps that bring the node to `config`. The previous config is known only through `journal`.
/// Call `read_secrets` on `config` first.
Plan make_plan(const Journal& journal, const Config& config, const ObservedState& observed,
               const Policy& policy);

/// Returns the steps as a JSON array of {action, target, reason}, for the log of a dry run.
Json describe(const std::vector<Step>& steps);

}  // namespace nodeagent
