#include "nodeagent/plan/plan.hpp"

#include "nodeagent/base/digest.hpp"
#include "nodeagent/base/path.hpp"

#include <algorithm>
#include <tuple>
#include <utility>

namespace nodeagent {
namespace {

using Type = FileState::Type;

constexpr const char* wrong_mode = "its mode differs";

template <class Map>
const typename Map::mapped_type* find_in(const Map& map, const std::string& key) {
  const auto found = map.find(key);
  return found == map.end() ? nullptr : &found->second;
}

template <class Map>
typename Map::mapped_type value_in(const Map& map, const std::string& key) {
  const auto* found = find_in(map, key);
  return found ? *found : typename Map::mapped_type();
}

/// Returns why a file or unit must be applied, or an empty string if its journal record already has
/// `fingerprint`.
template <class Record>
std::string reason_to_apply(const Record* record, const std::string& fingerprint) {
  if (!record) return "new";
  if (record->fingerprint.empty()) return "pending";
  return record->fingerprint == fingerprint ? "" : "changed";
}

bool is_bootstrap(std::string_view path) {
  return std::ranges::find(paths::bootstrap, path) != paths::bootstrap.end();
}

bool belongs_to_unit(FileRole role) {
  return role == FileRole::UnitFile || role == FileRole::DropIn;
}

Stage stage_of(const File& file) {
  if (belongs_to_unit(file.role)) return Stage::UnitFiles;
  if (file.role == FileRole::Hosts) return Stage::Registries;
  return file.image ? Stage::Images : Stage::Files;
}

std::string difference(const FileState& found, const std::string& sha256, unsigned mode) {
  if (found.type == Type::Absent) return "it is missing";
  if (found.type != Type::Regular) return "it is not a regular file";
  if (found.sha256 != sha256) return "its content differs";
  return found.mode == mode ? "" : wrong_mode;
}

class Planner {
 public:
  Planner(const Journal& journal, const Config& config, const ObservedState& observed, const Policy& policy)
      : applied_(journal.applied),
        config_(config),
        observed_(observed),
        policy_(policy),
        plan_{.journal = journal} {}

  Plan plan() && {
    for (const auto& [path, file] : config_.files) {
      if (!belongs_to_unit(file.role)) plan_file(path, file);
    }
    for (const auto& [name, unit] : config_.units) plan_unit(name, unit);
    plan_containerd();
    plan_removed_files();
    plan_removed_units();
    plan_reload();
    for (const auto& [name, job] : std::exchange(plan_.journal.jobs, {})) plan_job(name, job);
    plan_bootstrap();

    // Sorting by action disables a unit before it is stopped, so that a reboot between the two steps does not
    // start it.
    std::ranges::sort(plan_.steps, {},
                      [](const Step& step) { return std::tie(step.stage, step.target, step.action); });
    return std::move(plan_);
  }

 private:
  void add(Stage stage, Action action, std::string_view target, std::string reason, std::string drift = {}) {
    plan_.steps.push_back({stage, action, std::string(target), std::move(reason), std::move(drift)});
  }

  void queue_unit_job(const std::string& unit, const std::string& reason) {
    plan_.journal.jobs.emplace(unit, UnitJob::RestartIfRunning);
    job_reasons_.emplace(unit, reason);
  }

  /// Applies the drift policy to `difference`, which is empty if there is no drift. Returns whether to repair
  /// it, and adds it to `reported_drift` if the policy is to report. `detail` distinguishes differences that
  /// have the same description.
  bool should_repair(const std::string& target, const std::string& difference, std::string_view detail = {}) {
    if (difference.empty() || policy_.drift_ignore.contains(target) || is_bootstrap(target)) return false;
    if (policy_.drift == Drift::Report) {
      const std::string description = concat(target, ": ", difference);
      plan_.reported_drift[concat(description, detail)] = description;
    }
    return policy_.drift == Drift::Repair;
  }

  void write(const std::string& path, const File& file, const std::string& reason,
             const std::string& drift = {}) {
    written_.insert(path);
    const Registry* registry = file.role == FileRole::Hosts ? &config_.registries.at(file.owner) : nullptr;
    const bool waits = registry && registry->probed && !registry->mirrors.empty() && drift.empty() &&
                       !observed_.reachable.contains(file.owner);
    if (waits) add(Stage::Registries, Action::Probe, file.owner, reason);
    add(waits ? Stage::AfterProbes : stage_of(file), Action::Write, path, reason, drift);
  }

  /// Plans one file. For a unit file or drop-in, `unit_reason` says why its unit is being applied, if it is.
  /// The file is then rewritten if it differs, whatever the drift policy.
  void plan_file(const std::string& path, const File& file, const std::string& unit_reason = {}) {
    const FileRecord* record = find_in(applied_.files, path);
    if (const std::string reason = reason_to_apply(record, file.fingerprint); !reason.empty())
      return write(path, file, reason);

    const FileState found = value_in(observed_.files, path);
    const std::string& written = record->sha256.empty() ? found.sha256 : record->sha256;
    const std::string wanted = file.image ? written : sha256(file.bytes);
    if (file.secret && written != wanted && !(written.empty() && is_bootstrap(path)))
      return write(path, file, "changed");
    plan_.journal.applied.files[path] = {file.role, file.owner, file.fingerprint, wanted};

    const std::string drift = difference(found, wanted, file.mode);
    if (!drift.empty() && !unit_reason.empty()) return write(path, file, unit_reason);
    if (!should_repair(path, drift, concat(found.sha256, found.mode))) return;
    if (drift == wrong_mode) return add(stage_of(file), Action::SetMode, path, "drift", drift);
    write(path, file, "drift", drift);
  }

  void plan_unit(const std::string& name, const Unit& unit) {
    const UnitRecord* record = find_in(applied_.units, name);
    std::string reason = reason_to_apply(record, unit.fingerprint);
    bool install_may_differ = !reason.empty();
    for (const std::string& path : unit.file_paths) {
      if (reason.empty() && written_.contains(path)) reason = "file:" + path;
    }
    const std::string reason_for_files = reason;
    for (const auto& [path, file] : config_.files) {
      if (!belongs_to_unit(file.role) || file.owner != name) continue;
      plan_file(path, file, reason_for_files);
      if (!written_.contains(path)) continue;
      install_may_differ = true;
      if (reason.empty()) reason = "file:" + path;
    }

    const bool enabled = unit.enabled || name == policy_.self_unit;
    Action action = enabled ? Action::Enable : Action::Disable;
    if (!reason.empty()) {
      if (enabled && install_may_differ && (unit.has_content || (record && record->has_content)))
        action = Action::Reenable;
      add(Stage::Enablement, action, name, reason);
      queue_unit_job(name, reason);
    } else if (value_in(observed_.units, name).enabled == !enabled) {
      const std::string drift = enabled ? "it is not enabled" : "it is enabled";
      if (should_repair(name, drift)) add(Stage::Enablement, action, name, "drift", drift);
    }
  }

  void plan_containerd() {
    const std::string fingerprint = config_.containerd ? config_.containerd->fingerprint : "";
    if (!observed_.containerd_config) {
      plan_.journal.applied.containerd = fingerprint;
      return;
    }
    const std::string path(paths::containerd_config);
    if (applied_.containerd != fingerprint) {
      add(Stage::Containerd, Action::Write, path,
          value_in(observed_.files, path).type == Type::Absent ? "new" : "changed");
    } else if (const std::string drift = "its settings differ";
               should_repair(path, drift, value_in(observed_.files, path).sha256)) {
      add(Stage::Containerd, Action::Write, path, "drift", drift);
    } else {
      return;
    }
    queue_unit_job(std::string(containerd_unit), "file:" + path);
  }

  /// Returns whether the config still produces the file at `path`, although `config_.files` does not list
  /// that path. It may be config.toml, or the config may reach it through a symlinked directory.
  [[nodiscard]] bool is_still_produced(const std::string& path) const {
    if (config_.containerd && path == paths::containerd_config) return true;
    const std::string identity = value_in(observed_.files, path).identity;
    return !identity.empty() && std::ranges::any_of(observed_.files, [&](const auto& other) {
      return other.second.identity == identity && config_.files.contains(other.first);
    });
  }

  void plan_removed_files() {
    for (const auto& [path, record] : applied_.files) {
      if (config_.files.contains(path)) continue;
      if (is_still_produced(path)) {
        plan_.journal.applied.files.erase(path);
      } else if (has_any_below(config_.files, path)) {
        add(Stage::ConflictingFiles, Action::Delete, path, "removed");
      } else if (record.role == FileRole::Hosts) {
        add(Stage::RemovedRegistries, Action::Prune, parent_of(path), "removed");
      } else if (record.role == FileRole::Declared) {
        add(Stage::RemovedFiles, Action::Delete, path, "removed");
      } else {
        add(config_.units.contains(record.owner) ? Stage::UnitFiles : Stage::RemovedUnitFiles, Action::Delete,
            path, "removed");
      }
    }
  }

  void plan_removed_units() {
    for (const auto& [name, record] : applied_.units) {
      if (config_.units.contains(name)) continue;
      plan_.journal.needs_reload = true;
      reload_reason_ = "removed";
      plan_.journal.jobs.erase(name);
      if (!record.has_content) {
        queue_unit_job(name, "removed");
        continue;
      }
      add(Stage::RemovedUnits, Action::Disable, name, "removed");
      if (name != policy_.self_unit) add(Stage::RemovedUnits, Action::Stop, name, "removed");
    }
  }

  void plan_reload() {
    // Any declared file may be one that systemd reads, so changing one also causes a reload.
    const auto cause = std::ranges::find_if(plan_.steps, [](const Step& step) {
      return step.stage <= Stage::RemovedUnitFiles && step.stage != Stage::Registries &&
             step.action != Action::SetMode;
    });
    if (cause != plan_.steps.end()) {
      plan_.journal.needs_reload = true;
      reload_reason_ = cause->reason == "drift" ? "drift" : "changed";
    }
    if (plan_.journal.needs_reload) add(Stage::Reload, Action::Reload, "", reload_reason_);
  }

  void plan_job(const std::string& name, UnitJob job) {
    const Unit* unit = find_in(config_.units, name);
    const UnitState state = value_in(observed_.units, name);
    if (!unit && !(job == UnitJob::RestartIfRunning ? state.running : state.known || state.running)) return;
    plan_.journal.jobs[name] = job;

    const std::string reason = job_reasons_.contains(name) ? job_reasons_.at(name) : "pending";
    if (name == policy_.self_unit) return add(Stage::Exit, Action::Exit, "", reason);
    const bool runs = unit ? unit->runs : job != UnitJob::Stop;
    add(Stage::Jobs, runs ? Action::Restart : Action::Stop, name, reason);
  }

  void plan_bootstrap() {
    if (!observed_.has_node) return;
    for (const std::string_view name : paths::bootstrap) {
      const std::string path(name);
      const bool is_removed = applied_.files.contains(path) && !config_.files.contains(path);
      if (!is_removed && (written_.contains(path) || value_in(observed_.files, path).type != Type::Absent))
        add(Stage::Bootstrap, Action::Delete, path, "removed");
    }
  }

  const AppliedState& applied_;
  const Config& config_;
  const ObservedState& observed_;
  const Policy& policy_;
  Plan plan_;
  std::set<std::string> written_;
  std::map<std::string, std::string> job_reasons_;
  std::string reload_reason_ = "pending";
};

}  // namespace

Plan make_plan(const Journal& journal, const Config& config, const ObservedState& observed,
               const Policy& policy) {
  return Planner(journal, config, observed, policy).plan();
}

Plan make_rollback_plan(const Journal& journal, const Policy& policy) {
  const RollbackSnapshot& snapshot = journal.snapshot.value();
  Plan plan{.journal = journal};
  plan.journal.applied = snapshot.applied;
  plan.journal.snapshot.reset();
  plan.journal.needs_reload = true;
  const auto add = [&](Stage stage, Action action, const std::string& target) {
    plan.steps.push_back({stage, action, target, "pending"});
  };
  const auto owns_unit_file = [&](const std::string& name) {
    return value_in(snapshot.applied.units, name).has_content ||
           value_in(journal.applied.units, name).has_content;
  };

  for (const auto& [name, before] : snapshot.units) {
    // Disable the unit now, while the [Install] section that created its symlinks is still on disk.
    if (!before.enabled.value_or(!owns_unit_file(name))) add(Stage::RemovedUnits, Action::Disable, name);
    if (snapshot.applied.units.contains(name) || before.running) {
      plan.journal.jobs[name] = UnitJob::Restart;
    } else {
      plan.journal.jobs.erase(name);
      if (name != policy.self_unit) add(Stage::RemovedUnits, Action::Stop, name);
    }
  }
  for (const auto& [path, before] : snapshot.files) {
    if (!before.existed()) add(Stage::ConflictingFiles, Action::Delete, path);
  }
  for (const auto& [path, before] : snapshot.files) {
    if (before.existed()) add(Stage::Files, Action::Write, path);
  }
  for (const auto& [name, before] : snapshot.units) {
    if (before.enabled == true)
      add(Stage::Enablement, owns_unit_file(name) ? Action::Reenable : Action::Enable, name);
  }
  return plan;
}

Json describe(const std::vector<Step>& steps) {
  // The names are in the order of the enumerators.
  constexpr std::array<std::string_view, 12> names{"write",   "write",  "delete", "delete",
                                                   "probe",   "enable", "enable", "disable",
                                                   "restart", "stop",   "reload", "exit"};
  Json described = Json::array();
  for (const Step& step : steps) {
    described.push({{"action", names.at(static_cast<std::size_t>(step.action))},
                    {"target", step.target},
                    {"reason", step.reason}});
  }
  return described;
}

}  // namespace nodeagent
