#include "reconciler.hpp"

#include <davit/base64.hpp>
#include <davit/metadata.hpp>
#include <davit/time.hpp>

namespace nodeagent {
namespace {

using namespace std::chrono_literals;
using davit::Object;

constexpr std::chrono::nanoseconds node_poll = 5s;
constexpr std::chrono::nanoseconds longest_delay = std::chrono::years(1);

Revision read_revision(const Site& site, const Object& secret) {
  if (annotation(secret.json(), annotations::serial) == "true")
    throw Error(Code::Invalid, concat(annotations::serial, ": updating one node at a time is not supported"));
  if (!secret["data"].contains(config_key)) throw Error(Code::Invalid, concat("it has no key ", config_key));
  const std::string text = davit::decode_base64(secret["data"][config_key].as_string());
  Revision revision{.config = read_new_config(parse_document(site.ctx, text, config_key),
                                              site.settings.host_name, site.settings.search_path),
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
      memory_{Probes([this](davit::Context& ctx) { ctx.enqueue(controller_, key()); })},
      node_name_(settings_.node_name) {}

void Reconciler::start(davit::Context& /*ctx*/) {
  root_.emplace(settings_.root);
  if (!settings_.dry_run) lock_ = take_state_folder(*root_);
}

void Reconciler::stop() {
  lock_ = {};
}

davit::Result Reconciler::reconcile(davit::Context& ctx, const davit::Key& key) {
  if (exiting_) return davit::done();
  const std::optional<Object> secret = ctx.get(caches_.secrets, key);
  if (!secret) {
    memory_.probes.keep_only({});
    return davit::done();
  }
  Site site{ctx, settings_, *root_, find_node(ctx)};
  admit(site, *secret);

  Revision revision;
  try {
    revision = read_revision(site, *due_);
  } catch (const Error& error) {
    memory_.probes.keep_only({});
    site.warn("OSCInvalid", concat("The Secret ", key.to_string(), " is invalid: ", error.what()));
    return davit::failed_terminally("the config is invalid");
  }

  const std::string checksum = revision.checksum;
  const Progress progress = run_pass(site, memory_, std::move(revision));
  if (progress == Progress::Exiting) {
    exiting_ = true;
    ctx.request_shutdown(concat("its own unit ", settings_.policy.self_unit, " has changed"));
    return davit::done();
  }
  if (!site.node) return davit::requeue_after(std::min(node_poll, settings_.sync_period));
  if (progress == Progress::Applied) publish(site, checksum);
  return davit::requeue_after(settings_.sync_period);
}

std::optional<Object> Reconciler::find_node(davit::Context& ctx) {
  if (!node_name_.empty()) {
    if (auto node = ctx.get(caches_.nodes, {.name = node_name_})) return node;
    if (!settings_.node_name.empty()) throw Error(Code::Failed, concat("there is no Node ", node_name_));
    // It has left the cache if it has lost its label.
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

void Reconciler::admit(Site& site, const Object& latest) {
  if (site.node) delay_ = delay_of(*site.node).value_or(delay_);
  if (due_ && due_->uid() == latest.uid() && (*due_)["data"][config_key] != latest["data"][config_key]) {
    const Clock::time_point now = Clock::now();
    if (!update_due_at_) {
      update_due_at_ = now + (site.node ? delay_ : 0ns);
      if (*update_due_at_ > now)
        site.ctx.info("an update waits", {{"delay", davit::format_duration(delay_)}});
    }
    // Queued apart from the pass's result, so that it holds however the pass ends.
    if (*update_due_at_ > now)
      return site.ctx.enqueue(controller_, key(),
                              std::chrono::ceil<std::chrono::milliseconds>(*update_due_at_ - now));
  }
  due_ = latest;
  update_due_at_.reset();
}

void Reconciler::publish(Site& site, const std::string& checksum) const {
  const Object& node = *site.node;
  const bool is_news = annotation(node.json(), annotations::applied) != checksum;
  if (!is_news && node.label(labels::kubernetes_version) == settings_.kubernetes_version) return;
  site.ctx.patch(node, {{"metadata",
                         {{"annotations", {{annotations::applied, checksum}}},
                          {"labels", {{labels::kubernetes_version, settings_.kubernetes_version}}}}}});
  if (is_news) site.announce("OSCApplied", concat("Applied the config with checksum ", checksum));
}

}  // namespace nodeagent
