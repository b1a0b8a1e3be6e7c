#include "plan/command.hpp"

#include "api/kubeconfig.hpp"
#include "crash/crash_report.hpp"
#include "manager/plugin_set.hpp"
#include "manager/signals.hpp"
#include "plan/planner.hpp"
#include "plan/shadow.hpp"
#include "plan/standing.hpp"

#include <davit/names.hpp>
#include <davit/text.hpp>
#include <davit/time.hpp>

#include <algorithm>

namespace davit::plan {
namespace {

os::Duration settle_time(const PlanOptions& options) {
  if (options.settle.empty()) return std::chrono::seconds(options.watch ? 30 : 0);
  try {
    const os::Duration time = parse_duration(options.settle);
    if (time < os::Duration::zero() || time > std::chrono::hours(24))
      throw Error(Code::Invalid, "it must be from 0s to 24h");
    return time;
  } catch (const Error& error) {
    throw error.within("--settle");
  }
}

void keep_named_plugins(Inputs& inputs, const std::string& config_file) {
  std::vector<config::Plugin>& plugins = inputs.config.plugins;
  if (plugins.empty())
    throw Error(Code::Invalid, concat(config_file, " enables no plugin, so there is nothing to plan"));
  for (const std::string& name : inputs.named_plugins) {
    if (std::ranges::count(plugins, name, &config::Plugin::name) == 0)
      throw Error(Code::Invalid, concat("--plugin: ", config_file, " does not enable ", quote(name)));
  }
  if (inputs.named_plugins.empty()) return;
  std::erase_if(plugins,
                [&](const config::Plugin& plugin) { return !inputs.named_plugins.contains(plugin.name); });
}

void limit_to_namespace(Inputs& inputs, const std::string& ns) {
  if (!is_dns_label(ns))
    throw Error(Code::Invalid, concat("--namespace: ", quote(ns), " is not a valid namespace"));
  config::Config::Cluster& cluster = inputs.config.cluster;
  if (!cluster.namespaces.empty() && std::ranges::count(cluster.namespaces, ns) == 0)
    throw Error(Code::Invalid, concat("--namespace: ", ns, " is not in cluster.namespaces"));
  for (const auto& [object, place] : inputs.files) {
    const std::string_view own = object["metadata"]["namespace"].as_string();
    if (!own.empty() && own != ns)
      throw Error(Code::Invalid, concat(place, ": the object is in the namespace ", quote(own),
                                        ", and --namespace is ", ns));
  }
  if (cluster.namespace_selector.empty()) {
    cluster.namespaces = {ns};
  } else {
    cluster.namespace_selector += ",kubernetes.io/metadata.name=" + ns;
  }
}

Inputs read_inputs(const std::string& config_file, const PlanOptions& options) {
  manager::PluginSet plugins = manager::PluginSet::read(config_file);
  Inputs inputs{.config = std::move(plugins.config),
                .libraries = std::move(plugins.libraries),
                .named_plugins = {options.plugins.begin(), options.plugins.end()},
                .files = read_manifests(options.files),
                .default_namespace = options.ns.empty() ? options.default_namespace : options.ns};
  keep_named_plugins(inputs, config_file);
  if (!options.ns.empty()) limit_to_namespace(inputs, options.ns);
  if (!options.admin_listen.empty()) inputs.config.admin = config::parse_listen(options.admin_listen);
  return inputs;
}

std::unique_ptr<Source> open_source(Inputs& inputs, const PlanOptions& options) {
  if (options.offline) {
    if (inputs.default_namespace.empty()) inputs.default_namespace = "default";
    return make_offline_source();
  }
  try {
    api::Cluster cluster = api::load_cluster(
        {.kubeconfig = options.kubeconfig.empty() ? inputs.config.cluster.kubeconfig : options.kubeconfig,
         .context = options.context});
    if (inputs.default_namespace.empty()) inputs.default_namespace = cluster.default_namespace;
    return make_api_source(std::move(cluster), options.watch);
  } catch (const Error& error) {
    // No request has been sent yet, so the error is in the kubeconfig or a flag.
    throw Error(Code::Invalid, error.what());
  }
}

Report plan_and_settle(const Inputs& inputs, Source& source, os::Duration settle,
                       const os::CancelScope& scope) {
  Report first = make_plan(inputs, source, scope);
  if (settle == os::Duration::zero() || first.exit_status() == 0) return first;

  Standing standing(settle);
  standing.filter(first, os::Clock::now());
  scope.sleep(settle);
  scope.check();
  Report second = make_plan(inputs, source, scope);
  if (std::ranges::includes(second.errors, first.errors))
    return standing.filter(std::move(second), os::Clock::now());
  // A write that the first plan lacks may be missing only because of that error.
  second.warnings.insert(
      {{}, "the first of the two plans had an error that has gone, so no write is left out"});
  return second;
}

}  // namespace

std::optional<Report> run_plan(const std::string& config_file, const PlanOptions& options) {
  const os::Duration settle = settle_time(options);
  crash::report_crashes({});
  Inputs inputs = read_inputs(config_file, options);
  const config::Config& config = inputs.config;
  // The lines that plugins log at the level info describe writes as if they had been made.
  const bool is_quiet = config.log_level == log::Level::Info && !options.watch;
  log::configure(is_quiet ? log::Level::Warning : config.log_level, config.log_format);

  const manager::Signals signals(config.shutdown_timeout);
  const std::unique_ptr<Source> source = open_source(inputs, options);
  if (options.watch) {
    run_shadow(inputs, *source, settle, signals.running());
    return std::nullopt;
  }
  try {
    return plan_and_settle(inputs, *source, settle, signals.running());
  } catch (const Error& error) {
    if (error.code() == Code::Invalid) throw;
    return Report{.errors = {{{}, signals.running().ended() ? "the plan was interrupted" : error.what()}}};
  }
}

}  // namespace davit::plan
