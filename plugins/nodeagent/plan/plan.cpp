#include "nodeagent/plan/plan.hpp"

#include "nodeagent/base/digest.hpp"
#include "nodeagent/base/lookup.hpp"
#include "nodeagent/base/path.hpp"
#include "nodeagent/base/unit_name.hpp"
#include "nodeagent/plan/unit_jobs.hpp"

#include <algorithm>
#include <tuple>
#include <utility>

namespace nodeagent {
namespace {

using Type = FileState::Type;

constexpr const char* wrong_mode = "its mode differs";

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
    // Templates come first, because a change to one is a change to its instances.
    for (const bool templates : {true, false}) {
      for (const auto& [name, unit] : config_.units) {
        if (is_template(name) == templates) plan_unit(name, unit);
      }
    }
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

  void report(const std::string& description, std::string_view detail = {}) {
    plan_.reported_drift[concat(description, detail)] = description;
  }

  /// Applies the drift policy to `difference`, which is empty if there is no drift. Returns whether to repair
  /// it, and adds it to `reported_drift` if the policy is to report. `detail` distinguishes differences that
  /// have the same description.
  bool should_repair(const std::string& target, const std::string& difference, std::string_view detail = {}) {
    if (difference.empty() || policy_.drift_ignore.contains(target) || policy_.job_paths.contains(target) ||
        is_bootstrap(target))
      return false;
    if (policy_.drift == Drift::Report) report(concat(target, ": ", difference), detail);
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

    if (is_left_to_others(name, unit)) return record_without_steps(name, unit);
    const std::string parent = template_of(name);
    const bool has_new_template = is_instance(name) && job_reasons_.contains(parent);
    if (reason.empty() && has_new_template) reason = job_reasons_.at(parent);
    const bool reinstalls = (install_may_differ && (unit.has_content || (record && record->has_content))) ||
                            (has_new_template && config_.units.at(parent).has_content);
    plan_enablement(name, unit, reason, reinstalls);
  }

  /// Returns whether this is gardener-node-agent, which must not run beside this agent.
  [[nodiscard]] bool is_replaced_agent(const std::string& name) const {
    return name == gardener_agent_unit && name != policy_.self_unit;
  }

  /// Returns whether the agent only writes the unit's files, and neither enables nor starts it.
  [[nodiscard]] bool is_left_to_others(const std::string& name, const Unit& unit) const {
    return (is_replaced_agent(name) && unit.enabled) || (is_unit_group(name) && !unit.has_content);
  }

  void record_without_steps(const std::string& name, const Unit& unit) {
    UnitRecord& record = plan_.journal.applied.units[name];
    record.has_content = unit.has_content;
    record.fingerprint = unit.fingerprint;
    if (is_replaced_agent(name) && value_in(observed_.units, name).running)
      report(concat(name, ": it is running beside this agent, so stop and disable it"));
  }

  /// `reinstalls` says that the unit's [Install] section may have changed.
  void plan_enablement(const std::string& name, const Unit& unit, const std::string& reason,
                       bool reinstalls) {
    const bool enabled = unit.enabled || name == policy_.self_unit;
    Action action = enabled ? Action::Enable : Action::Disable;
    if (!reason.empty()) {
      // Disabling a template, even for a moment, would disable all of its instances.
      if (enabled && reinstalls && !is_template(name)) action = Action::Reenable;
      add(Stage::Enablement, action, name, reason);
      queue_unit_job(name, reason);
    } else if (value_in(observed_.units, name).enabled == !enabled) {
      const std::string drift = enabled ? "it is not enabled" : "it is enabled";
      if (should_repair(name, drift)) add(Stage::Enablement, action, name, "drift", drift);
    }
  }

  void plan_containerd() {
    const std::string fingerprint = config_.containerd ? config_.containerd->fingerprint : "";
    const std::string path(paths::containerd_config);
    if (!observed_.containerd_conflict.empty()) report(concat(path, ": ", observed_.containerd_conflict));
    if (observed_.can_restore_containerd_config) {
      const bool existed = plan_.journal.containerd_history.original.value().existed();
      add(Stage::Containerd, existed ? Action::Restore : Action::Delete, path, "removed");
      return queue_unit_job(std::string(containerd_unit), "file:" + path);
    }
    if (!observed_.containerd_config) {
      plan_.journal.applied.containerd = fingerprint;
      return;
    }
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
      if (is_still_produced(path) || policy_.job_paths.contains(path)) {
        plan_.journal.applied.files.erase(path);
      } else if (has_any_below(config_.files, path)) {
        add(Stage::ConflictingFiles, Action::Delete, path, "removed");
      } else {
        plan_removed_file(path, record);
      }
    }
  }

  void plan_removed_file(const std::string& path, const FileRecord& record) {
    const bool has_original = observed_.originals.contains(path);
    const Action action = has_original ? Action::Restore : Action::Delete;
    if (belongs_to_unit(record.role)) {
      add(config_.units.contains(record.owner) ? Stage::UnitFiles : Stage::RemovedUnitFiles, action, path,
          "removed");
    } else if (record.role == FileRole::Declared) {
      // An original is put back before the units restart, so that they read it.
      add(has_original ? Stage::Files : Stage::RemovedFiles, action, path, "removed");
    } else if (const std::string directory(parent_of(path));
               has_original || observed_.originals.contains(directory)) {
      add(Stage::RemovedRegistries, action, path, "removed");
    } else {
      add(Stage::RemovedRegistries, Action::Prune, directory, "removed");
    }
  }

  void plan_removed_units() {
    for (const auto& [name, record] : applied_.units) {
      if (config_.units.contains(name)) continue;
      plan_.journal.needs_reload = true;
      reload_reason_ = "removed";
      const bool was_pending = plan_.journal.jobs.erase(name) > 0;

      const bool removes_links =
          std::ranges::any_of(record.original_links, [](const auto& link) { return link.second.empty(); });
      if (record.is_owned() || removes_links) {
        add(Stage::RemovedUnits, Action::Disable, name, "removed");
      } else if (!record.original_links.empty()) {
        add(Stage::RemovedUnits, Action::Enable, name, "removed");
      }

      const UnitJob job = job_on_removal(name, record, was_pending || value_in(observed_.units, name).failed);
      if (job != UnitJob::Stop) {
        plan_.journal.jobs[name] = job;
        job_reasons_.emplace(name, "removed");
      } else if (name != policy_.self_unit) {
        add(Stage::RemovedUnits, Action::Stop, name, "removed");
      }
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
    // A unit that has just been removed may be unknown until its original symlinks are back.
    const bool exists = state.known || applied_.units.contains(name);
    if (!unit && !state.running && (job == UnitJob::RestartIfRunning || !exists)) return;
    const bool runs = unit ? unit->runs : job != UnitJob::Stop;
    if (runs ? is_replaced_agent(name) : unit && is_template(name)) return;
    plan_.journal.jobs[name] = job;

    const std::string reason = job_reasons_.contains(name) ? job_reasons_.at(name) : "pending";
    if (name == policy_.self_unit) return add(Stage::Exit, Action::Exit, "", reason);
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

Json describe(const std::vector<Step>& steps) {
  // The names are in the order of the enumerators.
  constexpr std::array<std::string_view, 13> names{"write", "write",  "write",  "delete",  "delete",
                                                   "probe", "enable", "enable", "disable", "restart",
                                                   "stop",  "reload", "exit"};
  Json described = Json::array();
  for (const Step& step : steps) {
    described.push({{"action", names.at(static_cast<std::size_t>(step.action))},
                    {"target", step.target},
                    {"reason", step.reason}});
  }
  return described;
}

}  // namespace nodeagent
