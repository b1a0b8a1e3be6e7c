#include "nodeagent/agent/job.hpp"

#include <malloc.h>

namespace nodeagent {
namespace {

class JobController {
 public:
  JobController(std::shared_ptr<Agent> agent, Job job, bool needs_node, JobRun run)
      : agent_(std::move(agent)), job_(job), needs_node_(needs_node), run_(std::move(run)) {}

  void start(davit::Context& ctx) {
    root_.emplace(agent_->settings().root, job_name(job_));
    agent_->wake(ctx, job_);
  }

  davit::Result reconcile(davit::Context& ctx, const davit::Key& /*key*/) {
    const Settings& settings = agent_->settings();
    if (settings.dry_run || ctx.is_plan() || agent_->is_exiting()) return davit::done();
    // glibc would keep the megabytes that a sync or an earlier run used to read the config.
    ::malloc_trim(0);
    NodeFinder& nodes = agent_->nodes();
    NodeContext node{ctx, settings, *root_, needs_node_ ? nodes.find(ctx) : nodes.find_in_cache(ctx)};
    if (needs_node_ && !node.object) return davit::done();
    return failures_.reporting(node, job_, [&] {
      try {
        return run_(node);
      } catch (const Error&) {
        // The first run may begin before the Node's cache has synced, and the Event needs the Node.
        if (!node.object) node.object = nodes.find_in_cache(ctx);
        throw;
      }
    });
  }

 private:
  const std::shared_ptr<Agent> agent_;
  const Job job_;
  const bool needs_node_;
  const JobRun run_;
  std::optional<RootFs> root_;
  JobFailures failures_;
};

}  // namespace

void JobFailures::report(NodeContext& node, Job job, const Error& error) {
  if (error.is_conflict() || error.code() == Code::Cancelled || !node.object) return;
  if (std::exchange(reported_[job], error.what()) == error.what()) return;
  node.ctx.warning_event(*node.object, "JobFailed",
                         concat("The job ", job_name(job), " failed: ", error.what()));
}

void declare_job(davit::Setup& setup, const std::shared_ptr<Agent>& agent, Job job, const JobOptions& options,
                 JobRun run) {
  const auto reconciler =
      std::make_shared<JobController>(agent, job, static_cast<bool>(options.on_node_update), std::move(run));
  davit::ControllerSetup controller = setup.controller(
      concat("nodeagent-", davit::lower_case(job_name(job)), options.part.empty() ? "" : "-", options.part),
      reconciler,
      {.timeout = options.timeout,
       .first_retry = options.first_retry,
       .longest_retry = options.longest_retry,
       .without_leadership = true});
  if (options.on_node_update) agent->watch_node(controller, options.on_node_update);
  if (options.on_secret_update) agent->secret().triggers(controller, options.on_secret_update);
  agent->add_job(job, controller.handle());
  setup.on_start(std::bind_front(&JobController::start, reconciler));
}

}  // namespace nodeagent
