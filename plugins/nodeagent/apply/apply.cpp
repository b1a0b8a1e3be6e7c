#include "nodeagent/apply/apply.hpp"

#include "nodeagent/apply/config_toml.hpp"
#include "nodeagent/apply/originals.hpp"
#include "nodeagent/apply/rollback.hpp"
#include "nodeagent/apply/units.hpp"
#include "nodeagent/base/lookup.hpp"
#include "nodeagent/base/path.hpp"
#include "nodeagent/image/extract.hpp"

#include <span>

namespace nodeagent {
namespace {

class Applier {
 public:
  /// `before` is the journal as it was before the plan was made.
  Applier(NodeContext& node, StateDirectory& state, Probes& probes, const ApplyInput& input,
          const Journal& before)
      : node_(node),
        root_(node.root),
        state_(state),
        journal_(state.journal),
        journal_before_(before),
        probes_(probes),
        input_(input),
        units_(node, state, input) {}

  SyncResult run() {
    try {
      return run_stages();
    } catch (const Error&) {
      while (!records_before_write_.empty()) forget_write(records_before_write_.begin()->first);
      throw;
    }
  }

 private:
  using Steps = std::span<const Step>;

  SyncResult run_stages() {
    for (Stage stage{}; stage < Stage::Bootstrap; stage = static_cast<Stage>(static_cast<int>(stage) + 1)) {
      const Steps steps = std::ranges::equal_range(input_.plan.steps, stage, {}, &Step::stage);
      if (stage == Stage::AfterProbes) {
        units_.throw_failures();
        if (!steps.empty()) return SyncResult::NotApplied;
      } else if (stage == Stage::Exit) {
        if (!steps.empty() && !units_.has_failed(node_.settings.policy.self_unit)) return exit();
      } else if (!steps.empty() || stage == Stage::Jobs) {
        record_intent(stage, steps);
        state_.save();
        run_stage(stage, steps);
      }
    }
    return SyncResult::Applied;
  }

  // Clearing the job is safe even if the process is killed before it exits, because it is restarted either
  // way.
  SyncResult exit() {
    journal_.jobs.erase(node_.settings.policy.self_unit);
    return SyncResult::Exiting;
  }

  void run_stage(Stage stage, Steps steps) {
    if (stage == Stage::RemovedUnits) return units_.take_down(steps);
    if (stage == Stage::Reload) return units_.reload();
    if (stage == Stage::Jobs && input_.before_unit_jobs) input_.before_unit_jobs(steps);
    if (stage == Stage::Jobs) return units_.run_jobs(steps);
    for (const Step& step : steps) {
      if (node_.ctx.cancelled())
        throw Error(Code::Cancelled, "the sync was cancelled before all its steps had run");
      if (stage == Stage::Enablement) {
        units_.change_enablement(step);
      } else if (step.action == Action::Probe) {
        probes_.start(node_.ctx, root_, step.target, input_.config.registries.at(step.target));
      } else if (stage == Stage::UnitFiles || stage == Stage::RemovedUnitFiles) {
        change_unit_file(step);
      } else {
        change_file(step);
      }
    }
    if (stage == Stage::Images) {
      extractor_.reset();
      clear_downloads(root_);
    }
  }

  /// Records in the journal what a stage is about to change. A repair of drift needs no record, because the
  /// next sync would detect the drift again.
  void record_intent(Stage stage, Steps steps) {
    AppliedState& applied = journal_.applied;
    for (const Step& step : steps) {
      if (step.action == Action::Write || step.action == Action::Restore)
        journal_.temp_directories.emplace(parent_of(step.target));
      if (!step.drift.empty() || stage == Stage::Containerd) continue;
      if (step.action == Action::Write) {
        record_write(step.target);
      } else if (step.targets_path()) {
        applied.files.at(recorded_path(step)).fingerprint.clear();
      } else if (stage == Stage::RemovedUnits) {
        applied.units.at(step.target).fingerprint.clear();
      }
    }
    if (stage == Stage::UnitFiles || stage == Stage::Enablement) units_.record_intent();
  }

  void record_write(const std::string& path) {
    const FileRecord* record = find_in(journal_.applied.files, path);
    // The original is saved first, because a path that has a record and no original is deleted when it leaves
    // the config.
    if (!record) keep_original(root_, journal_before_, input_, path);
    records_before_write_[path] = record ? std::optional(*record) : std::nullopt;
    const File& file = input_.config.files.at(path);
    journal_.applied.files[path] = {file.role, file.owner};
  }

  // Unlike after a crash, it is known after an error which files were never written. Their records are
  // restored, so that a later sync does not delete a file that the agent never touched.
  void forget_write(const std::string& path) {
    const auto write = records_before_write_.extract(path);
    if (!write) return;
    journal_.applied.files.erase(write.key());
    if (write.mapped()) journal_.applied.files.emplace(write.key(), *write.mapped());
  }

  static std::string recorded_path(const Step& step) {
    return step.action == Action::Prune ? step.target + "/hosts.toml" : step.target;
  }

  void change_unit_file(const Step& step) {
    const std::string unit = journal_.applied.files.at(step.target).owner;
    try {
      change_file(step);
    } catch (const Error& error) {
      forget_write(step.target);
      units_.fail(unit, error.what());
    }
  }

  void change_file(const Step& step) {
    const std::string& path = step.target;
    if (step.stage == Stage::Containerd) {
      change_containerd_config(node_, state_, input_, step);
    } else if (step.action == Action::Write) {
      write(path);
    } else if (step.action == Action::SetMode) {
      root_.set_mode(path, input_.config.files.at(path).mode);
    } else {
      remove(step);
    }
    const bool deletes = step.action == Action::Delete || step.action == Action::Prune;
    if (step.action != Action::SetMode)
      node_.ctx.info(deletes ? "deleted a file" : "wrote a file", {{"path", path}, {"reason", step.reason}});
    if (!step.drift.empty()) node_.record_event("DriftRepaired", concat("Repaired ", path, ": ", step.drift));
  }

  void write(const std::string& path) {
    const File& file = input_.config.files.at(path);
    AtomicFile output(root_, path);
    if (file.image) {
      if (!extractor_) extractor_.emplace(node_.ctx, root_);
      extractor_->extract(*file.image, output);
    }
    output.append(file.bytes);
    records_before_write_.erase(path);
    journal_.applied.files[path] = {file.role, file.owner, file.fingerprint, output.commit(file.mode)};
  }

  void remove(const Step& step) {
    const std::map<std::string, File>& wanted = input_.config.files;
    if (step.action == Action::Restore) {
      restore_original(root_, step.target);
    } else if (step.action == Action::Prune) {
      root_.prune(step.target, [&](const std::string& path) {
        return wanted.contains(path) || has_any_below(wanted, path) ||
               input_.observed.originals.contains(path);
      });
    } else {
      root_.remove(step.target);
      if (journal_.applied.files.at(step.target).role == FileRole::DropIn)
        root_.remove_directory_if_empty(parent_of(step.target));
    }
    journal_.applied.files.erase(recorded_path(step));
  }

  NodeContext& node_;
  const RootFs& root_;
  StateDirectory& state_;
  Journal& journal_;
  const Journal& journal_before_;
  Probes& probes_;
  const ApplyInput& input_;
  UnitSteps units_;
  std::optional<Extractor> extractor_;
  /// For each write that is recorded in the journal but has not been made yet, the record that the path had
  /// before.
  std::map<std::string, std::optional<FileRecord>> records_before_write_;
};

void make_containerd_directories(const RootFs& root) {
  for (const std::string_view directory : {paths::containerd_imports, paths::registries, paths::runtimes})
    root.make_directory(directory);
}

}  // namespace

SyncResult apply(NodeContext& node, StateDirectory& state, Probes& probes, const ApplyInput& input) {
  Journal intent = input.plan.journal;
  if (input.can_roll_back) take_snapshot(node, input.plan, state.journal.applied, intent);
  const Journal before = std::exchange(state.journal, std::move(intent));
  if (input.config.containerd && !input.plan.steps.empty()) make_containerd_directories(node.root);

  std::exception_ptr failure;
  SyncResult result = SyncResult::NotApplied;
  try {
    result = Applier(node, state, probes, input, before).run();
  } catch (const Error&) {
    failure = std::current_exception();
  }
  // Save the journal after a failure too, so that the retry does not repeat finished steps. If saving also
  // fails, report the first error.
  try {
    state.journal.temp_directories.clear();
    state.save();
  } catch (const Error&) {
    if (!failure) throw;
  }
  if (failure) std::rethrow_exception(failure);
  return result;
}

}  // namespace nodeagent
