#include "nodeagent/apply/apply.hpp"

#include "nodeagent/apply/rollback.hpp"
#include "nodeagent/base/path.hpp"
#include "nodeagent/image/layers.hpp"

#include <span>

namespace nodeagent {
namespace {

using namespace std::chrono_literals;
using Failures = std::map<std::string, std::string>;

/// Events are rationed by source, and many jobs must not crowd out the news that a config was applied.
constexpr std::string_view job_source = "nodeagent-systemd";

Failures run_jobs(Site& site, const std::map<std::string, Job>& jobs) {
  Failures failures = site.systemd.run(jobs);
  for (const auto& [unit, job] : jobs) {
    const bool stops = job == Job::Stop;
    const std::string_view reason = stops ? "SystemDUnitStop" : "SystemDUnitRestart";
    if (const auto failure = failures.find(unit); failure != failures.end()) {
      site.warn(reason, concat(stops ? "Cannot stop " : "Cannot restart ", unit, ": ", failure->second),
                job_source);
    } else {
      site.announce(reason, concat(stops ? "Stopped " : "Restarted ", unit), job_source);
    }
  }
  return failures;
}

Error error_of(const Failures& failures) {
  std::vector<std::string> causes;
  for (const auto& [unit, cause] : failures) causes.push_back(concat(unit, ": ", cause));
  return {Code::Failed, davit::join(causes, "; ")};
}

class Applier {
 public:
  Applier(Site& site, State& state, Probes& probes, const Work& work)
      : site_(site), root_(site.root), state_(state), journal_(state.journal), probes_(probes), work_(work) {}

  Progress run() {
    try {
      return run_stages();
    } catch (const Error&) {
      // Unlike after a crash, it is known which files were never reached. They are not ours to undo.
      for (const auto& [path, record] : unreached_) {
        journal_.ledger.files.erase(path);
        if (record) journal_.ledger.files.emplace(path, *record);
      }
      throw;
    }
  }

 private:
  Progress run_stages() {
    const std::vector<Step>& steps = work_.plan.steps;
    for (auto first = steps.begin(); first != steps.end();) {
      const Stage stage = first->stage;
      if (stage == Stage::AfterProbes) return Progress::Withheld;
      if (stage == Stage::Bootstrap) break;
      const auto last =
          std::find_if(first, steps.end(), [&](const Step& step) { return step.stage != stage; });
      const std::span<const Step> batch(std::exchange(first, last), last);

      declare(batch);
      state_.save();
      if (stage == Stage::Jobs) {
        do_jobs(batch);
      } else {
        for (const Step& step : batch) do_step(step);
      }
      // A process that is killed from here on is restarted too, which is all that its unit is owed.
      if (stage == Stage::Exit) return Progress::Exiting;
    }
    return Progress::Applied;
  }

  /// Records what a stage is about to touch. Drift needs no record, since it would be found again.
  void declare(std::span<const Step> batch) {
    Ledger& ledger = journal_.ledger;
    for (const Step& step : batch) {
      if (step.action == Action::Write) journal_.unswept.emplace(parent_of(step.target));
      if (!step.drift.empty()) continue;
      if (step.stage == Stage::Containerd) {
        ledger.containerd.clear();
      } else if (step.action == Action::Write) {
        std::optional<FileRecord>& before = unreached_[step.target];
        if (ledger.files.contains(step.target)) before = ledger.files.at(step.target);
        const File& file = work_.config.files.at(step.target);
        ledger.files[step.target] = {file.role, file.owner};
      } else if (step.is_about_path()) {
        ledger.files.at(recorded_path(step)).fingerprint.clear();
      } else if (step.stage == Stage::TakeDown) {
        ledger.units.at(step.target).fingerprint.clear();
      }
    }
    if (batch.front().stage != Stage::UnitFiles && batch.front().stage != Stage::Enablement) return;
    for (const Step& step : work_.plan.steps) {
      if (step.stage != Stage::Enablement || !step.drift.empty()) continue;
      UnitRecord& record = ledger.units[step.target];
      record = {record.has_content || work_.config.units.at(step.target).has_content};
    }
  }

  static std::string recorded_path(const Step& step) {
    return step.action == Action::Prune ? step.target + "/hosts.toml" : step.target;
  }

  void do_step(const Step& step) {
    if (site_.ctx.cancelled()) throw Error(Code::Cancelled, "the pass ended before its work was done");
    const std::string& target = step.target;
    switch (step.action) {
      case Action::Write:
        write(step);
        break;
      case Action::SetMode:
        root_.set_mode(target, work_.config.files.at(target).mode);
        break;
      case Action::Delete:
      case Action::Prune:
        remove(step);
        break;
      case Action::Probe:
        probes_.start(site_.ctx, root_, target, work_.config.registries.at(target));
        break;
      case Action::Reload:
        site_.systemd.reload();
        journal_.owes_reload = false;
        std::erase_if(journal_.ledger.units,
                      [&](const auto& unit) { return !work_.config.units.contains(unit.first); });
        break;
      case Action::Exit:
        journal_.jobs.erase(site_.settings.policy.self_unit);
        break;
      default:
        change_unit(step);
    }
    if (!step.drift.empty()) site_.announce("DriftRepaired", concat("Repaired ", target, ": ", step.drift));
  }

  void write(const Step& step) {
    if (step.stage == Stage::Containerd) {
      root_.write(step.target, work_.survey.containerd_config.value(), 0644);
      journal_.ledger.containerd = work_.config.containerd->fingerprint;
    } else {
      const File& file = work_.config.files.at(step.target);
      Replacement replacement(root_, step.target);
      if (file.image) extract(site_.ctx, root_, *file.image, replacement);
      replacement.append(file.bytes);
      unreached_.erase(step.target);
      journal_.ledger.files[step.target] = {file.role, file.owner, file.fingerprint,
                                            replacement.commit(file.mode)};
    }
    site_.ctx.info("wrote a file", {{"path", step.target}, {"reason", step.reason}});
  }

  void remove(const Step& step) {
    const std::map<std::string, File>& wanted = work_.config.files;
    if (step.action == Action::Prune) {
      root_.prune(step.target, [&](const std::string& path) {
        return wanted.contains(path) || has_any_below(wanted, path);
      });
    } else {
      root_.remove(step.target);
      if (journal_.ledger.files.at(step.target).role == Role::DropIn)
        root_.remove_folder_if_empty(parent_of(step.target));
    }
    journal_.ledger.files.erase(recorded_path(step));
    site_.ctx.info("deleted a file", {{"path", step.target}});
  }

  void change_unit(const Step& step) {
    try {
      set_up_unit(site_, step);
    } catch (const Refusal& refusal) {
      if (work_.can_be_undone && step.action != Action::Disable)
        throw UnitFailure(step.target, refusal.what());
      throw refusal.within(step.target);
    }
    if (step.stage != Stage::Enablement) return;
    const Unit& unit = work_.config.units.at(step.target);
    journal_.ledger.units[step.target] = {unit.has_content, unit.fingerprint};
  }

  void do_jobs(std::span<const Step> batch) {
    std::map<std::string, Job> jobs;
    for (const Step& step : batch) jobs[step.target] = step.action == Action::Stop ? Job::Stop : Job::Restart;
    const Failures failures = run_jobs(site_, jobs);
    // The jobs stay owed meanwhile, so that a crash cannot let a bad update go unwatched.
    if (work_.can_be_undone) watch_restarts(jobs, failures);
    for (const auto& [unit, job] : jobs) {
      if (!failures.contains(unit)) journal_.jobs.erase(unit);
    }
    if (!failures.empty()) throw error_of(failures);
  }

  // A job's result is not enough: that of a simple service is "done" before its program is even looked for.
  void watch_restarts(std::map<std::string, Job> jobs, const Failures& failures) {
    std::erase_if(jobs, [](const auto& job) { return job.second == Job::Stop; });
    const auto end = std::chrono::steady_clock::now() + site_.settings.settle_time;
    for (bool is_last = jobs.empty(); !is_last;) {
      is_last = std::chrono::steady_clock::now() >= end;
      for (const auto& [unit, job] : jobs) {
        const std::string cause =
            failures.contains(unit) ? failures.at(unit) : site_.systemd.failure_of(unit);
        if (!cause.empty()) throw UnitFailure(unit, cause);
      }
      if (!is_last) site_.ctx.sleep(200ms);
    }
  }

  Site& site_;
  const Root& root_;
  State& state_;
  Journal& journal_;
  Probes& probes_;
  const Work& work_;
  /// The records that were replaced by declaring writes which have not begun to show.
  std::map<std::string, std::optional<FileRecord>> unreached_;
};

void make_containerd_folders(const Root& root) {
  for (const std::string_view folder : {paths::containerd_imports, paths::registries, paths::runtimes})
    root.make_folder(folder);
}

}  // namespace

void set_up_unit(Site& site, const Step& step) {
  if (step.action == Action::Enable) return site.systemd.enable(step.target);
  if (step.action == Action::Reenable) return site.systemd.reenable(step.target);
  if (step.action == Action::Disable) return site.systemd.disable(step.target);
  if (const Failures failures = run_jobs(site, {{step.target, Job::Stop}}); !failures.empty())
    throw error_of(failures);
}

Progress apply(Site& site, State& state, Probes& probes, const Work& work) {
  Journal intent = work.plan.journal;
  if (work.can_be_undone) prepare_undo(site, work.plan, state.journal.ledger, intent);
  state.journal = std::move(intent);
  if (work.config.containerd && !work.plan.steps.empty()) make_containerd_folders(site.root);

  std::exception_ptr failure;
  Progress progress = Progress::Withheld;
  try {
    progress = Applier(site, state, probes, work).run();
  } catch (const Error&) {
    failure = std::current_exception();
  }
  // What was done before a failure is not to be done again. Should this fail too, the first cause is the
  // news.
  try {
    state.journal.unswept.clear();
    state.save();
  } catch (const Error&) {
    if (!failure) throw;
  }
  if (failure) std::rethrow_exception(failure);
  return progress;
}

}  // namespace nodeagent
