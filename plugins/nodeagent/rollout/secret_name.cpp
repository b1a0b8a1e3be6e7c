#include "nodeagent/rollout/secret_name.hpp"

#include <davit/names.hpp>

namespace nodeagent {
namespace {

std::string_view labelled_secret_name(const NodeContext& node) {
  return node.object ? node.object->label(labels::secret_name).value_or("") : "";
}

}  // namespace

NameChange judge_secret_name(std::string_view label, std::string_view current) {
  if (label.empty() || label == current) return NameChange::None;
  return davit::is_dns_subdomain(label) ? NameChange::Switch : NameChange::Invalid;
}

bool is_leaving_secret(const NodeContext& node) {
  return node.settings.runs(Job::SecretName) && !node.is_read_only() &&
         judge_secret_name(labelled_secret_name(node), node.settings.agent.secret_name) == NameChange::Switch;
}

davit::Result follow_secret_name(Agent& agent, NodeContext& node) {
  const std::string_view name = labelled_secret_name(node);
  const NameChange change = judge_secret_name(name, node.settings.agent.secret_name);
  if (change == NameChange::Invalid)
    throw Error(Code::Invalid, concat("the label ", labels::secret_name, " is not a valid Secret name"));
  if (change == NameChange::Switch) {
    node.root.write(paths::secret_name, concat(name, "\n"), 0600);
    agent.exit(node.ctx, concat("the Node's label now names the Secret ", name));
  }
  return davit::done();
}

}  // namespace nodeagent
