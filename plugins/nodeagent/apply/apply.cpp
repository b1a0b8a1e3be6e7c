#include "nodeagent/apply/apply.hpp"

#include "nodeagent/apply/rollback.hpp"
#include "nodeagent/apply/units.hpp"
#include "nodeagent/base/path.hpp"
#include "nodeagent/image/extract.hpp"

#include <span>

namespace nodeagent {
namespace {

using namespace std::chrono_literals;
class Applier {
 public:
  Applier(NodeContext& node, StateDirectory& state, Probes& probes, const ApplyInput& input)
      : node_(node),
        root_(node.root),
        state_(state),
        journal_(state.journal),
        probes_(probes),
        input_(input) {}

  SyncResult run() {
    try {
      return run_stages();
    } catch (const Error&) {
      // Unlike after a crash, it is known here which files were never written. Restore their records, so that
      // a later sync does not delete a file that the agent never touched.
      for (const auto& [path, record] : records_before_write_) {
        journal_.applied.files.erase(path);
        if (record) journal_.applied.files.emplace(path, *record);
      }
      throw;
    }
  }

 private:
  SyncResult run_stages() {
    const std::vector<Step>& steps = input_.plan.steps;
    for (auto first = steps.begin(); first != steps.end();) {
      const Stage stage = first->stage;
      if (stage == Stage::AfterProbes) return SyncResult::NotApplied;
      if (stage == Stage::Bootstrap) break;
      const auto last =
          std::find_if(first, steps.end(), [&](const Step& step) { return step.stage != stage; });
      const std::span<const Step> batch(std::exchange(first, last), last);

      record_intent(batch);
      state_.save();
      if (stage == Stage::Jobs) {
        do_jobs(batch);
      } else {
        for (const Step& step : batch) do_step(step);
      }
      // The Exit step has cleared the pending job of the agent's own unit. That is safe even if the process
      // is killed before it exits, because it is restarted either way.
      if (stage == Stage::Exit) return SyncResult::Exiting;
    }
    return SyncResult::Applied;
  }

  /// Records in the journal what a stage is about to change. A repair of drift needs no record, because the
  /// next sync would detect the drift again.
  void record_intent(std::span<const Step> batch) {
    AppliedState& applied = journal_.applied;
    for (const Step& step : batch) {
      if (step.action == Action::Write) journal_.temp_directories.emplace(parent_of(step.target));
      if (!step.drift.empty()) continue;
      if (step.stage == Stage::Containerd) {
        applied.containerd.clear();
      } else if (step.action == Action::Write) {
        std::optional<FileRecord>& before = records_before_write_[step.target];
        if (applied.files.contains(step.target)) before = applied.files.at(step.target);
        const File& file = input_.config.files.at(step.target);
        applied.files[step.target] = {file.role, file.owner};
      } else if (step.targets_path()) {
        applied.files.at(recorded_path(step)).fingerprint.clear();
      } else if (step.stage == Stage::RemovedUnits) {
        applied.units.at(step.target).fingerprint.clear();
      }
    }
    if (batch.front().stage != Stage::UnitFiles && batch.front().stage != Stage::Enablement) return;
    for (const Step& step : input_.plan.steps) {
      if (step.stage != Stage::Enablement || !step.drift.empty()) continue;
      UnitRecord& record = applied.units[step.target];
      record = {record.has_content || input_.config.units.at(step.target).has_content};
    }
  }

  static std::string recorded_path(const Step& step) {
    return step.action == Action::Prune ? step.target + "/hosts.toml" : step.target;
  }

  void do_step(const Step& step) {
    if (node_.ctx.cancelled())
      throw Error(Code::Cancelled, "the sync was cancelled before all its steps had run");
    const std::string& target = step.target;
    switch (step.action) {
      case Action::Write:
        write(step);
        break;
      case Action::SetMode:
        root_.set_mode(target, input_.config.files.at(target).mode);
        break;
      case Action::Delete:
      case Action::Prune:
        remove(step);
        break;
      case Action::Probe:
        probes_.start(node_.ctx, root_, target, input_.config.registries.at(target));
        break;
      case Action::Reload:
        node_.systemd.reload();
        journal_.needs_reload = false;
        std::erase_if(journal_.applied.units,
                      [&](const auto& unit) { return !input_.config.units.contains(unit.first); });
        break;
      case Action::Exit:
        journal_.jobs.erase(node_.settings.policy.self_unit);
        break;
      default:
        change_unit(step);
    }
    if (!step.drift.empty())
      node_.record_event("DriftRepaired", concat("Repaired ", target, ": ", step.drift));
  }

  void write(const Step& step) {
    if (step.stage == Stage::Containerd) {
      root_.write(step.target, input_.observed.containerd_config.value(), 0644);
      journal_.applied.containerd = input_.config.containerd->fingerprint;
    } else {
      const File& file = input_.config.files.at(step.target);
      AtomicFile output(root_, step.target);
      if (file.image) extract(node_.ctx, root_, *file.image, output);
      output.append(file.bytes);
      records_before_write_.erase(step.target);
      journal_.applied.files[step.target] = {file.role, file.owner, file.fingerprint,
                                             output.commit(file.mode)};
    }
    node_.ctx.info("wrote a file", {{"path", step.target}, {"reason", step.reason}});
  }

  void remove(const Step& step) {
    const std::map<std::string, File>& wanted = input_.config.files;
    if (step.action == Action::Prune) {
      root_.prune(step.target, [&](const std::string& path) {
        return wanted.contains(path) || has_any_below(wanted, path);
      });
    } else {
      root_.remove(step.target);
      if (journal_.applied.files.at(step.target).role == FileRole::DropIn)
        root_.remove_directory_if_empty(parent_of(step.target));
    }
    journal_.applied.files.erase(recorded_path(step));
    node_.ctx.info("deleted a file", {{"path", step.target}});
  }

  void change_unit(const Step& step) {
    try {
      run_unit_step(node_, step);
    } catch (const SystemdError& error) {
      if (input_.can_roll_back && step.action != Action::Disable)
        throw UnitFailure(step.target, error.what());
      throw error.within(step.target);
    }
    if (step.stage != Stage::Enablement) return;
    const Unit& unit = input_.config.units.at(step.target);
    journal_.applied.units[step.target] = {unit.has_content, unit.fingerprint};
  }

  void do_jobs(std::span<const Step> batch) {
    std::map<std::string, UnitJob> jobs;
    for (const Step& step : batch)
      jobs[step.target] = step.action == Action::Stop ? UnitJob::Stop : UnitJob::Restart;
    const JobFailures failures = run_jobs(node_, jobs);
    // The jobs stay pending in the journal while the units are watched, so that after a crash the units are
    // restarted and watched again.
    if (input_.can_roll_back) watch_restarts(jobs, failures);
    for (const auto& [unit, job] : jobs) {
      if (!failures.contains(unit)) journal_.jobs.erase(unit);
    }
    if (!failures.empty()) throw to_error(failures);
  }

  // Watches the restarted units for `settleTime`, and throws `UnitFailure` if one fails. The job result is
  // not enough: for a Type=simple service it is "done" even if the program does not exist.
  void watch_restarts(std::map<std::string, UnitJob> jobs, const JobFailures& failures) {
    std::erase_if(jobs, [](const auto& job) { return job.second == UnitJob::Stop; });
    const auto end = std::chrono::steady_clock::now() + node_.settings.settle_time;
    for (bool is_last = jobs.empty(); !is_last;) {
      is_last = std::chrono::steady_clock::now() >= end;
      for (const auto& [unit, job] : jobs) {
        const std::string cause =
            failures.contains(unit) ? failures.at(unit) : node_.systemd.failure_of(unit);
        if (!cause.empty()) throw UnitFailure(unit, cause);
      }
      if (!is_last) node_.ctx.sleep(200ms);
    }
  }

  NodeContext& node_;
  const RootFs& root_;
  StateDirectory& state_;
  Journal& journal_;
  Probes& probes_;
  const ApplyInput& input_;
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
  state.journal = std::move(intent);
  if (input.config.containerd && !input.plan.steps.empty()) make_containerd_directories(node.root);

  std::exception_ptr failure;
  SyncResult result = SyncResult::NotApplied;
  try {
    result = Applier(node, state, probes, input).run();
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
