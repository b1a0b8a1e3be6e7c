#include "nodeagent/apply/sync.hpp"

#include "nodeagent/apply/config_toml.hpp"
#include "nodeagent/apply/rollback.hpp"
#include "nodeagent/apply/unit_links.hpp"
#include "nodeagent/node/observe.hpp"
#include "nodeagent/node/secrets.hpp"
#include "nodeagent/plan/rollback_plan.hpp"

namespace nodeagent {
namespace {

class Sync {
 public:
  Sync(NodeContext& node, SyncState& sync_state, const SyncOptions& options)
      : node_(node), settings_(node.settings), sync_state_(sync_state), options_(options), state_(node) {}

  SyncResult run(Revision& revision) {
    finish_tracking_links(node_.root, state_.journal);
    std::optional<FailedRevision>& failed_revision = state_.journal.failed_revision;
    if (failed_revision && state_.journal.snapshot) roll_back_update();
    if (failed_revision && (failed_revision->sha256 != revision.sha256 || !state_.last_applied)) {
      record_rollback_event();
      failed_revision.reset();
    }

    if (options_.keeps_last_applied)
      return state_.last_applied ? converge(*state_.last_applied, false) : SyncResult::NotApplied;
    if (!failed_revision) {
      const bool is_update = state_.last_applied && state_.last_applied->document != revision.config.document;
      try {
        return converge(revision.config, settings_.rollback && options_.may_roll_back && is_update);
      } catch (const UnitFailure& failure) {
        failed_revision = {revision.sha256, concat("Rolled back the config with checksum ", revision.checksum,
                                                   ": ", failure.what())};
        state_.save();
        roll_back_update();
      }
    }
    if (converge(*state_.last_applied, false) == SyncResult::Exiting) return SyncResult::Exiting;
    record_rollback_event();
    return SyncResult::NotApplied;
  }

 private:
  void roll_back_update() {
    if (!node_.is_read_only()) return roll_back(node_, state_);
    Plan plan = make_rollback_plan(state_.journal, settings_.policy);
    skipped_steps_ = std::move(plan.steps);
    state_.journal = std::move(plan.journal);
  }

  void record_rollback_event() {
    FailedRevision& failed_revision = state_.journal.failed_revision.value();
    if (node_.is_read_only() || std::exchange(failed_revision.event_recorded, true)) return;
    node_.record_warning("OSCRolledBack", failed_revision.message);
    state_.save();
  }

  SyncResult converge(Config& config, bool can_roll_back) {
    sync_state_.probes.keep_only(config.registries);
    read_secrets(node_.ctx, config);
    ObservedState observed = observe_node(node_, state_.journal, config);
    refuse_rejected_edits(sync_state_.rejected_edits, config, observed);
    observed.reachable = sync_state_.probes.reachable();
    const Plan plan = make_plan(state_.journal, config, observed, settings_.policy);

    for (const auto& [drift_key, description] : plan.reported_drift) {
      if (!sync_state_.reported_drift.contains(drift_key)) node_.record_warning("DriftDetected", description);
    }
    sync_state_.reported_drift = plan.reported_drift;

    if (node_.is_read_only()) {
      skipped_steps_.insert(skipped_steps_.end(), plan.steps.begin(), plan.steps.end());
      return report_skipped_steps();
    }

    if (std::ranges::any_of(plan.steps, [](const Step& step) { return step.stage != Stage::Bootstrap; })) {
      if (options_.may_begin && !options_.may_begin()) return SyncResult::NotApplied;
      sync_state_.has_made_changes = true;
    }
    const SyncResult result =
        apply(node_, state_, sync_state_.probes,
              {config, observed, plan, can_roll_back, sync_state_.rejected_edits, options_.before_unit_jobs});
    if (result != SyncResult::Applied) return result;
    state_.record_applied(config);
    for (const Step& step : plan.steps) {
      if (step.stage == Stage::Bootstrap) node_.root.remove(step.target);
    }
    return result;
  }

  SyncResult report_skipped_steps() {
    const Json steps = describe(skipped_steps_);
    // With `dryRun` the running agent would do nothing, so a plan has nothing to list either.
    if (settings_.dry_run) {
      node_.ctx.info("dry run", {{"plan", steps.dump()}});
      return SyncResult::NotApplied;
    }
    for (const Json& step : steps.items()) {
      const std::string action = concat(step["action"].as_string(), " ", step["target"].as_string());
      node_.ctx.report_effect(concat(davit::trim(action), " (", step["reason"].as_string(), ")"));
    }
    return SyncResult::Applied;
  }

  NodeContext& node_;
  const Settings& settings_;
  SyncState& sync_state_;
  const SyncOptions& options_;
  StateDirectory state_;
  /// The steps that a dry run or a plan reports, including those of a rollback in progress.
  std::vector<Step> skipped_steps_;
};

}  // namespace

SyncResult run_sync(NodeContext& node, SyncState& sync_state, Revision& revision,
                    const SyncOptions& options) {
  return Sync(node, sync_state, options).run(revision);
}

}  // namespace nodeagent
