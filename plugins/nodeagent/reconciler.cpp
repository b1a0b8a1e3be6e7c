#include "reconciler.hpp"

#include "nodeagent/agent/job.hpp"
#include "nodeagent/agent/revision.hpp"
#include "nodeagent/agent/update_delay.hpp"
#include "nodeagent/credentials/certificate.hpp"
#include "nodeagent/in_place/in_place.hpp"
#include "nodeagent/in_place/rotation.hpp"
#include "nodeagent/rollout/secret_name.hpp"
#include "nodeagent/rollout/serial.hpp"
#include "nodeagent/rollout/static_pods.hpp"

namespace nodeagent {
namespace {

using namespace std::chrono_literals;
using davit::Object;

void update_node(NodeContext& node, const std::string& checksum) {
  const Object& object = node.object.value();
  const std::string& version = node.settings.agent.kubernetes_version;
  const bool is_new_checksum = !node.has_checksum(checksum);
  if (!is_new_checksum && object.label(labels::kubernetes_version) == version) return;
  node.ctx.patch(object, {{"metadata",
                           {{"annotations", {{annotations::applied_checksum, checksum}}},
                            {"labels", {{labels::kubernetes_version, version}}}}}});
  if (is_new_checksum) node.record_event("OSCApplied", concat("Applied the config with checksum ", checksum));
}

class Reconciler {
 public:
  explicit Reconciler(std::shared_ptr<Agent> agent)
      : agent_(std::move(agent)),
        settings_(agent_->settings()),
        sync_state_{Probes([this](davit::Context& ctx) { enqueue(ctx); })} {}

  void set_controller(davit::Controller controller) { controller_ = controller; }

  void start(davit::Context& ctx) {
    root_.emplace(settings_.root);
    if (agent_->secret().is_watched_at_run_time()) enqueue(ctx);
  }

  davit::Result reconcile(davit::Context& ctx, const davit::Key& key) {
    if (agent_->is_exiting()) return davit::done();
    NodeContext node{ctx, settings_, *root_};
    Progress progress(node, in_place_memory_);
    if (progress.journal) {
      // The kubelet may have no credentials now, so this goes on whatever has become of the Secret.
      node.object = agent_->nodes().find_in_cache(ctx);
      if (const std::optional<Wait> wait = continue_kubelet_bootstrap(node, progress))
        return conclude(node, wait);
    }

    const std::optional<Object> latest = agent_->secret().get(ctx);
    if (!latest) {
      sync_state_.probes.keep_only({});
      return davit::done();
    }
    node.object = agent_->nodes().find(ctx);
    if (is_leaving_secret(node)) return davit::requeue_after(poll_interval(settings_));
    const bool is_drained =
        settings_.runs(Job::InPlace) && update_status_of(json_of(node.object)).allows_update();
    const UpdateDelay::Due due = delay_.choose(ctx, node.object, *latest, is_drained || is_serial(*latest));
    // Enqueue directly and not through the result, so that the update runs on time even if this sync fails.
    if (due.next) enqueue(ctx, *due.next);

    Revision revision;
    try {
      revision = read_revision(node, due.secret);
    } catch (const Error& error) {
      sync_state_.probes.keep_only({});
      node.record_warning("OSCInvalid",
                          concat("The Secret ", key.to_string(), " is invalid: ", error.what()));
      return davit::failed_terminally("the config is invalid");
    }
    SerialLease lease(*agent_, node, due.secret);
    return conclude(node, roll_out(node, revision, lease, progress));
  }

 private:
  void enqueue(davit::Context& ctx, std::chrono::milliseconds delay = {}) const {
    ctx.enqueue(controller_, agent_->secret().key(), delay);
  }

  /// Takes the revision as far as it can go now. Returns what it must wait for, if that is one of the jobs.
  std::optional<Wait> roll_out(NodeContext& node, Revision& revision, SerialLease& lease,
                               Progress& progress) {
    InPlaceUpdate update(*agent_, node, progress, revision);
    // Going back to the last applied config would undo half of an update on a node that may not be drained.
    if (update.obstacle() && progress.has(Task::ApplyConfig)) return update.obstacle();
    std::optional<Wait> wait;
    const auto take_turn = [&] {
      wait = failures_.reporting(node, Job::Serial, [&] { return lease.acquire(); });
      return !wait;
    };
    SyncOptions options{.keeps_last_applied = update.obstacle().has_value(), .may_begin = take_turn};
    if (update.is_due()) {
      if (!take_turn()) return wait;
      update.begin();
      options.may_roll_back = false;
      options.before_unit_jobs = std::bind_front(&InPlaceUpdate::before_unit_jobs, &update);
    }
    if (!sync(node, revision, options, update.is_due() ? &progress : nullptr))
      return wait ? wait : update.obstacle();

    if (update.obstacle()) {
      lease.release();
      wait = update.obstacle();
    } else if (update.is_due()) {
      wait = failures_.reporting(node, Job::InPlace, [&] { return update.finish(); });
    }
    const bool is_updating = update.is_due() && wait && !update_status_of(json_of(node.object)).has_failed;
    if (settings_.runs(Job::InPlace) && !is_updating && has_unused_certificate(node))
      agent_->exit(node.ctx, "the node agent has a new certificate");
    if (wait || !node.object || agent_->is_exiting()) return wait;

    if (settings_.runs(Job::StaticPods) && !node.is_read_only() && !node.has_checksum(revision.checksum)) {
      wait = failures_.reporting(node, Job::StaticPods,
                                 [&] { return check_static_pods(node, revision.config); });
      if (wait) return wait;
    }
    update_node(node, revision.checksum);
    lease.release();
    return std::nullopt;
  }

  /// Returns whether the config is applied, and the process goes on. `update` is null outside an in-place
  /// update.
  bool sync(NodeContext& node, Revision& revision, const SyncOptions& options, Progress* update) {
    SyncResult result = SyncResult::NotApplied;
    try {
      result = run_sync(node, sync_state_, revision, options);
    } catch (const Error& error) {
      if (update && !node.ctx.cancelled() && update->is_out_of_time(UpdateStep::Config))
        update->report_failure(concat("The config cannot be applied: ", error.what()));
      throw;
    }
    if (update) update->reset_time(UpdateStep::Config);
    if (result == SyncResult::Exiting)
      agent_->exit(node.ctx,
                   concat("the node agent's own unit ", settings_.policy.self_unit, " has changed"));
    if (result == SyncResult::Applied && !node.is_read_only()) follow_agent_config(node);
    return result == SyncResult::Applied && !agent_->is_exiting();
  }

  void follow_agent_config(NodeContext& node) const {
    try {
      if (agent_->has_outdated_settings(node))
        agent_->exit(node.ctx, "the file in agentConfigDir has changed");
    } catch (const Error& error) {
      node.record_warning("AgentConfigInvalid", concat("The agent could not start again: ", error.what()));
    }
  }

  davit::Result conclude(NodeContext& node, const std::optional<Wait>& wait) {
    // The config may have written the file of a token, or the zone file.
    if (std::exchange(sync_state_.has_made_changes, false)) {
      for (const Job job : {Job::Tokens, Job::Labels}) agent_->wake(node.ctx, job);
    }
    if (!wait) {
      reported_wait_.clear();
    } else if (!wait->message.empty() && std::exchange(reported_wait_, wait->message) != wait->message) {
      if (wait->is_warning) {
        node.record_warning("JobFailed", wait->message);
      } else {
        node.record_event("OSCWaiting", wait->message);
      }
    }
    if (agent_->is_exiting()) return davit::done();
    const std::chrono::nanoseconds period =
        node.object ? settings_.agent.sync_period : poll_interval(settings_);
    return davit::requeue_after(wait ? std::min(wait->retry_after, period) : period);
  }

  const std::shared_ptr<Agent> agent_;
  const Settings& settings_;
  davit::Controller controller_;

  std::optional<RootFs> root_;
  SyncState sync_state_;
  UpdateDelay delay_;
  InPlaceMemory in_place_memory_;
  JobFailures failures_;
  std::string reported_wait_;
};

}  // namespace

void declare_sync(davit::Setup& setup, const std::shared_ptr<Agent>& agent) {
  const auto reconciler = std::make_shared<Reconciler>(agent);
  setup.on_start(std::bind_front(&Reconciler::start, reconciler));
  const bool updates_in_place = agent->settings().runs(Job::InPlace);
  if (updates_in_place) allow_in_place_updates(setup);
  // Cap the backoff at `syncPeriod`, so that a failing sync is retried at least as often as a successful one
  // is repeated.
  const auto longest_retry =
      std::chrono::ceil<std::chrono::milliseconds>(agent->settings().agent.sync_period);
  davit::ControllerSetup controller = setup.controller("nodeagent", reconciler,
                                                       {.timeout = updates_in_place ? 10min : 3min,
                                                        .longest_retry = longest_retry,
                                                        .without_leadership = true});
  agent->secret().triggers(controller, has_new_config);
  agent->watch_node(controller, updates_in_place ? has_new_update_status : no_update);
  reconciler->set_controller(controller.handle());
}

}  // namespace nodeagent
