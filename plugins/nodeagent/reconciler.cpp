#include "reconciler.hpp"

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

}  // namespace

Reconciler::Reconciler(Settings settings, Caches caches)
    : settings_(std::move(settings)),
      caches_(caches),
      sync_state_{Probes([this](davit::Context& ctx) { ctx.enqueue(controller_, key()); })},
      node_name_(settings_.node_name) {}

void Reconciler::start(davit::Context& ctx) {
  if (settings_.node_name.empty() && !settings_.node_name_variable.empty()) {
    ctx.warning(
        "the variable that nodeNameFrom names is not set, so the Node is looked up by its hostname label",
        {{"variable", settings_.node_name_variable}});
  }
  root_.emplace(settings_.root);
  if (!settings_.dry_run && !ctx.is_plan()) lock_ = lock_state_directory(*root_);
}

void Reconciler::stop() {
  lock_ = {};
}

davit::Result Reconciler::reconcile(davit::Context& ctx, const davit::Key& key) {
  if (exiting_) return davit::done();
  const std::optional<Object> secret = ctx.get(caches_.secrets, key);
  if (!secret) {
    sync_state_.probes.keep_only({});
    return davit::done();
  }
  NodeContext node{ctx, settings_, *root_, find_node(ctx)};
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
    exiting_ = true;
    ctx.request_shutdown(concat("the node agent's own unit ", settings_.policy.self_unit, " has changed"));
    return davit::done();
  }
  if (!node.object) return davit::requeue_after(std::min(node_poll_interval, settings_.sync_period));
  if (result == SyncResult::Applied) update_node(node, checksum);
  return davit::requeue_after(settings_.sync_period);
}

std::optional<Object> Reconciler::find_node(davit::Context& ctx) {
  if (!node_name_.empty()) {
    if (auto node = ctx.get(caches_.nodes, {.name = node_name_})) return node;
    if (!settings_.node_name.empty())
      throw Error(Code::Failed, concat("the Node ", node_name_, " does not exist"));
    // The cache selects by label, so a Node that has lost its hostname label is missing from it. Ask the API
    // server.
    if (auto node = ctx.fetch(davit::kinds::node, {.name = node_name_})) return node;
    node_name_.clear();
  }
  const std::vector<Object> nodes = ctx.list(caches_.nodes);
  if (nodes.empty()) return std::nullopt;
  if (nodes.size() > 1)
    throw Error(Code::Failed,
                concat(nodes.size(), " Nodes have the label ", labels::host_name, "=", settings_.host_name));
  node_name_ = nodes.front().name();
  return nodes.front();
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
  if (!is_new_checksum && object.label(labels::kubernetes_version) == settings_.kubernetes_version) return;
  node.ctx.patch(object, {{"metadata",
                           {{"annotations", {{annotations::applied_checksum, checksum}}},
                            {"labels", {{labels::kubernetes_version, settings_.kubernetes_version}}}}}});
  if (is_new_checksum) node.record_event("OSCApplied", concat("Applied the config with checksum ", checksum));
}

}  // namespace nodeagent
