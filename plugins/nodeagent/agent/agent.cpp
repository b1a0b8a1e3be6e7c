#include "nodeagent/agent/agent.hpp"

#include "nodeagent/node/state_directory.hpp"

#include <davit/names.hpp>

namespace nodeagent {
namespace {

/// Returns the name that the job secretName has recorded, or an empty string.
std::string recorded_secret_name(const davit::Context& ctx, const RootFs& root) {
  std::string name(davit::trim(root.read(paths::secret_name, max_small_file_bytes).value_or("")));
  if (name.empty() || davit::is_dns_subdomain(name)) return name;
  ctx.warning("ignoring a state file that does not hold a Secret's name", {{"path", paths::secret_name}});
  return {};
}

AgentConfig load_agent_config(const davit::Context& ctx, const RootFs& root, const Settings& settings) {
  if (settings.agent_config_dir.empty()) {
    AgentConfig config;
    settings.overrides.apply_to(config);
    return config;
  }
  const std::optional<std::string> path = choose_agent_config(root.list(settings.agent_config_dir));
  if (!path) {
    throw Error(Code::Invalid, concat("agentConfigDir: ", quote(settings.agent_config_dir),
                                      " has no config-VERSION.yaml and no config.yaml"));
  }
  return parse_agent_config(ctx, root.read(*path, max_small_file_bytes).value_or(""), *path,
                            settings.overrides);
}

}  // namespace

Agent::Agent(davit::Setup& setup)
    : settings_(read_settings(setup.config())), nodes_(setup, settings_), secret_(setup, settings_) {}

void Agent::start(davit::Context& ctx) {
  if (settings_.node_name.empty() && !settings_.node_name_variable.empty()) {
    ctx.warning(
        "the variable that nodeNameFrom names is not set, so the Node is looked up by its hostname label",
        {{"variable", settings_.node_name_variable}});
  }
  const RootFs root(settings_.root);
  if (!settings_.dry_run && !ctx.is_plan()) lock_ = lock_state_directory(root);

  if (settings_.runs(Job::SecretName)) {
    if (std::string name = recorded_secret_name(ctx, root); !name.empty())
      settings_.overrides.secret_name = std::move(name);
  }
  settings_.agent = load_agent_config(ctx, root, settings_);
  secret_.start(ctx);

  std::set<std::string>& job_paths = settings_.policy.job_paths;
  if (settings_.runs(Job::Tokens) || settings_.runs(Job::InPlace)) {
    for (const TokenFile& token : settings_.agent.tokens) job_paths.insert(token.path);
  }
  if (settings_.runs(Job::Certificate) || settings_.runs(Job::InPlace))
    job_paths.insert(settings_.kubeconfig_file);
}

void Agent::watch_node(davit::ControllerSetup& controller, davit::Filter filter) const {
  controller.watches(
      nodes_.cache(),
      [this](const davit::Context&, const davit::Object&) { return std::vector{secret_.key()}; },
      std::move(filter));
}

void Agent::wake(davit::Context& ctx, Job job, std::chrono::nanoseconds delay) const {
  for (const auto& [owner, controller] : controllers_) {
    if (owner == job)
      ctx.enqueue(controller, secret_.key(), std::chrono::ceil<std::chrono::milliseconds>(delay));
  }
}

bool Agent::has_outdated_settings(const NodeContext& node) const {
  return load_agent_config(node.ctx, node.root, settings_) != settings_.agent;
}

void Agent::exit(davit::Context& ctx, std::string_view reason) {
  const std::scoped_lock lock(exit_mutex_);
  if (!is_exiting_.exchange(true)) ctx.request_shutdown(reason);
}

}  // namespace nodeagent
