#include "nodeagent/agent/node_finder.hpp"

namespace nodeagent {
namespace {

davit::Cache watch_own_node(davit::Setup& setup, const Settings& settings) {
  // A node may be allowed to read only its own Node, so that is watched with a selector.
  const bool named = !settings.node_name.empty();
  const std::string label_selector = named ? "" : concat(labels::host_name, "=", settings.host_name);
  const std::string field_selector = named ? "metadata.name=" + settings.node_name : "";
  davit::WatchOptions options{.labels = label_selector, .fields = field_selector};
  if (settings.runs(Job::Health) || settings.runs(Job::Units) || settings.runs(Job::InPlace)) {
    options.keep = {"status.addresses", "status.conditions"};
  } else {
    options.metadata_only = true;
  }
  return setup.watch(davit::kinds::node, options);
}

}  // namespace

NodeFinder::NodeFinder(davit::Setup& setup, const Settings& settings)
    : settings_(settings), cache_(watch_own_node(setup, settings)), name_(settings.node_name) {}

std::optional<davit::Object> NodeFinder::find(davit::Context& ctx) {
  std::unique_lock lock(mutex_);
  const std::string name = name_;
  lock.unlock();
  if (!name.empty()) {
    if (auto node = ctx.get(cache_, {.name = name})) return node;
    if (!settings_.node_name.empty()) throw Error(Code::Failed, concat("the Node ", name, " does not exist"));
    // The cache selects by label, so a Node that has lost its hostname label is missing from it.
    if (auto node = fetch(ctx, name)) return node;
    remember({});
  }
  const std::vector<davit::Object> nodes = ctx.list(cache_);
  if (nodes.empty()) return std::nullopt;
  if (nodes.size() > 1)
    throw Error(Code::Failed,
                concat(nodes.size(), " Nodes have the label ", labels::host_name, "=", settings_.host_name));
  remember(nodes.front().name());
  return nodes.front();
}

std::optional<davit::Object> NodeFinder::find_in_cache(const davit::Context& ctx) const {
  try {
    const std::vector<davit::Object> nodes = ctx.list(cache_);
    return nodes.size() == 1 ? std::optional(nodes.front()) : std::nullopt;
  } catch (const Error&) {
    return std::nullopt;
  }
}

std::optional<davit::Object> NodeFinder::fetch(davit::Context& ctx, const std::string& name) const {
  try {
    return ctx.fetch(davit::kinds::node, {.name = name});
  } catch (const Error& error) {
    // Gardener's authorizer forbids a request for a Node that does not exist.
    if (error.http_code() != 403 || settings_.jobs.empty()) throw;
    return std::nullopt;
  }
}

void NodeFinder::remember(std::string_view name) {
  const std::scoped_lock lock(mutex_);
  name_ = name;
}

}  // namespace nodeagent
