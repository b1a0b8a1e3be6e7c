#include "reconciler.hpp"

#include "nodeagent/agent/job.hpp"
#include "nodeagent/apply/sync.hpp"
#include "nodeagent/base/document.hpp"

#include <davit/base64.hpp>
#include <davit/metadata.hpp>
#include <davit/time.hpp>

namespace nodeagent {
namespace {

using namespace std::chrono_literals;
using davit::Object;

constexpr std::chrono::nanoseconds node_poll_interval = 5s;
constexpr std::chrono::nanoseconds longest_delay = std::chrono::years(1);

Revision read_revision(const NodeContext& node, const Object& secret) {
  if (annotation(secret.json(), annotations::serial) == "true")
    throw Error(Code::Invalid, concat(annotations::serial, ": updating one node at a time is not supported"));
  if (!secret["data"].contains(config_key)) throw Error(Code::Invalid, concat("it has no key ", config_key));
  const std::string text = davit::decode_base64(secret["data"][config_key].as_string());
  Revision revision{.config = read_new_config(parse_document(node.ctx, text, config_key),
                                              node.settings.host_name, node.settings.search_path),
                    .sha256 = sha256(text),
                    .checksum = std::string(annotation(secret.json(), annotations::checksum))};
  if (revision.checksum.empty()) revision.checksum = revision.sha256;
  return revision;
}

std::optional<std::chrono::nanoseconds> delay_of(const Object& node) {
  try {
    return std::clamp(davit::parse_duration(annotation(node.json(), annotations::delay)), 0ns, longest_delay);
  } catch (const Error&) {
    return std::nullopt;
  }
}

class Reconciler {
 public:
  explicit Reconciler(std::shared_ptr<Agent> agent)
      : agent_(std::move(agent)),
        settings_(agent_->settings()),
        sync_state_{Probes([this](davit::Context& ctx) { ctx.enqueue(controller_, key()); })} {}

  void set_controller(davit::Controller controller) { controller_ = controller; }
  void start(davit::Context& ctx);
  davit::Result reconcile(davit::Context& ctx, const davit::Key& key);

 private:
  using Clock = std::chrono::steady_clock;

  [[nodiscard]] davit::Key key() const { return agent_->secret().key(); }
  /// Sets `due_secret_` to `latest`, unless `latest` is an update that must still wait for the Node's
  /// reconciliation delay.
  void delay_update(NodeContext& node, const Object& latest);
  void update_node(NodeContext& node, const std::string& checksum) const;

  const std::shared_ptr<Agent> agent_;
  const Settings& settings_;
  davit::Controller controller_;

  std::optional<RootFs> root_;
  SyncState sync_state_;
  std::optional<Object> due_secret_;
  std::optional<Clock::time_point> update_due_at_;
  std::chrono::nanoseconds delay_{};
};

void Reconciler::start(davit::Context& ctx) {
  root_.emplace(settings_.root);
  if (agent_->secret().is_watched_at_run_time()) ctx.enqueue(controller_, key());
}

davit::Result Reconciler::reconcile(davit::Context& ctx, const davit::Key& key) {
  if (agent_->is_exiting()) return davit::done();
  const std::optional<Object> secret = agent_->secret().get(ctx);
  if (!secret) {
    sync_state_.probes.keep_only({});
    return davit::done();
  }
  NodeContext node{ctx, settings_, *root_, agent_->nodes().find(ctx)};
  delay_update(node, *secret);

  Revision revision;
  try {
    revision = read_revision(node, *due_secret_);
  } catch (const Error& error) {
    sync_state_.probes.keep_only({});
    node.record_warning("OSCInvalid", concat("The Secret ", key.to_string(), " is invalid: ", error.what()));
    return davit::failed_terminally("the config is invalid");
  }

  const std::string checksum = revision.checksum;
  const SyncResult result = run_sync(node, sync_state_, std::move(revision));
  if (result == SyncResult::Exiting) {
    agent_->exit(ctx, concat("the node agent's own unit ", settings_.policy.self_unit, " has changed"));
    return davit::done();
  }
  if (!node.object) return davit::requeue_after(std::min(node_poll_interval, settings_.agent.sync_period));
  if (result == SyncResult::Applied) update_node(node, checksum);
  return davit::requeue_after(settings_.agent.sync_period);
}

void Reconciler::delay_update(NodeContext& node, const Object& latest) {
  if (node.object) delay_ = delay_of(*node.object).value_or(delay_);
  if (due_secret_ && due_secret_->uid() == latest.uid() &&
      (*due_secret_)["data"][config_key] != latest["data"][config_key]) {
    const Clock::time_point now = Clock::now();
    if (!update_due_at_) {
      update_due_at_ = now + (node.object ? delay_ : 0ns);
      if (*update_due_at_ > now)
        node.ctx.info("delaying the update", {{"delay", davit::format_duration(delay_)}});
    }
    // Enqueue directly and not through the reconcile's result, so that the update runs on time even if this
    // sync fails.
    if (*update_due_at_ > now)
      return node.ctx.enqueue(controller_, key(),
                              std::chrono::ceil<std::chrono::milliseconds>(*update_due_at_ - now));
  }
  due_secret_ = latest;
  update_due_at_.reset();
}

void Reconciler::update_node(NodeContext& node, const std::string& checksum) const {
  const Object& object = *node.object;
  const bool is_new_checksum = annotation(object.json(), annotations::applied_checksum) != checksum;
  if (!is_new_checksum && object.label(labels::kubernetes_version) == settings_.agent.kubernetes_version)
    return;
  node.ctx.patch(object,
                 {{"metadata",
                   {{"annotations", {{annotations::applied_checksum, checksum}}},
                    {"labels", {{labels::kubernetes_version, settings_.agent.kubernetes_version}}}}}});
  if (is_new_checksum) node.record_event("OSCApplied", concat("Applied the config with checksum ", checksum));
}

}  // namespace

void declare_sync(davit::Setup& setup, const std::shared_ptr<Agent>& agent) {
  const auto reconciler = std::make_shared<Reconciler>(agent);
  setup.on_start(std::bind_front(&Reconciler::start, reconciler));
  // Cap the backoff at `syncPeriod`, so that a failing sync is retried at least as often as a successful one
  // is repeated.
  const auto longest_retry =
      std::chrono::ceil<std::chrono::milliseconds>(agent->settings().agent.sync_period);
  davit::ControllerSetup controller = setup.controller(
      "nodeagent", reconciler, {.timeout = 3min, .longest_retry = longest_retry, .without_leadership = true});
  agent->secret().triggers(controller, has_new_config);
  agent->watch_node(controller, no_update);
  reconciler->set_controller(controller.handle());
}

}  // namespace nodeagent
