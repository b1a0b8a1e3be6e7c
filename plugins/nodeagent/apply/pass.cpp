#include "nodeagent/apply/pass.hpp"

#include "nodeagent/apply/rollback.hpp"
#include "nodeagent/node/survey.hpp"

namespace nodeagent {
namespace {

class Pass {
 public:
  Pass(Site& site, Memory& memory) : site_(site), settings_(site.settings), memory_(memory), state_(site) {}

  Progress run(Revision& revision) {
    std::optional<Rejection>& rejection = state_.journal.rejection;
    if (rejection && state_.journal.undo) undo();
    if (rejection && (rejection->sha256 != revision.sha256 || !state_.applied)) {
      announce_rollback();
      rejection.reset();
    }

    if (!rejection) {
      const bool is_update = state_.applied && state_.applied->document != revision.config.document;
      try {
        return converge(revision.config, settings_.rollback && is_update);
      } catch (const UnitFailure& failure) {
        rejection = {revision.sha256, concat("Rolled back the config with checksum ", revision.checksum, ": ",
                                             failure.what())};
        state_.save();
        undo();
      }
    }
    if (converge(*state_.applied, false) == Progress::Exiting) return Progress::Exiting;
    announce_rollback();
    return Progress::Withheld;
  }

 private:
  void undo() {
    if (!settings_.dry_run) return undo_update(site_, state_);
    Plan plan = make_undo_plan(state_.journal, settings_.policy);
    steps_ = std::move(plan.steps);
    state_.journal = std::move(plan.journal);
  }

  void announce_rollback() {
    Rejection& rejection = state_.journal.rejection.value();
    if (settings_.dry_run || std::exchange(rejection.announced, true)) return;
    site_.warn("OSCRolledBack", rejection.message);
    state_.save();
  }

  Progress converge(Config& config, bool can_be_undone) {
    memory_.probes.keep_only(config.registries);
    read_secrets(site_.ctx, config);
    Survey survey = survey_node(site_, state_.journal, config);
    survey.answered = memory_.probes.answered();
    const Plan plan = make_plan(state_.journal, config, survey, settings_.policy);

    for (const auto& [finding, description] : plan.findings) {
      if (!memory_.findings.contains(finding)) site_.warn("DriftDetected", description);
    }
    memory_.findings = plan.findings;

    if (settings_.dry_run) {
      steps_.insert(steps_.end(), plan.steps.begin(), plan.steps.end());
      site_.ctx.info("dry run", {{"plan", describe(steps_).dump()}});
      return Progress::Withheld;
    }

    const Progress progress = apply(site_, state_, memory_.probes, {config, survey, plan, can_be_undone});
    if (progress != Progress::Applied) return progress;
    state_.finish(config);
    for (const Step& step : plan.steps) {
      if (step.stage == Stage::Bootstrap) site_.root.remove(step.target);
    }
    return progress;
  }

  Site& site_;
  const Settings& settings_;
  Memory& memory_;
  State state_;
  /// Of a dry run.
  std::vector<Step> steps_;
};

}  // namespace

Progress run_pass(Site& site, Memory& memory, Revision revision) {
  return Pass(site, memory).run(revision);
}

}  // namespace nodeagent
