#include "nodeagent/node/settings.hpp"

#include "nodeagent/base/path.hpp"
#include "nodeagent/base/stored_enum.hpp"
#include "nodeagent/config/hosts.hpp"

#include <davit/address.hpp>
#include <davit/names.hpp>
#include <davit/time.hpp>

#include <cstdlib>

namespace nodeagent {
namespace {

using namespace std::chrono_literals;

void require(bool condition, std::string_view message) {
  if (!condition) throw Error(Code::Invalid, std::string(message));
}

std::string environment_variable(const std::string& name) {
  const char* value = std::getenv(name.c_str());
  return value ? value : "";
}

Policy read_policy(const Json& config) {
  Policy policy{.self_unit = std::string(config["selfUnit"].as_string())};
  if (config["drift"] == "report") policy.drift = Drift::Report;
  if (config["drift"] == "off") policy.drift = Drift::Off;
  for (const Json& path : config["driftIgnore"].items()) {
    require(path.as_string().starts_with('/'), concat("driftIgnore: ", path.dump(), " is not absolute"));
    policy.drift_ignore.insert(clean(path.as_string()));
  }
  return policy;
}

// The names are in the order of the enumerators.
constexpr std::array<std::string_view, 12> names_of_jobs{"heartbeat", "restart",     "health",   "units",
                                                         "tokens",    "certificate", "hostname", "secretName",
                                                         "serial",    "staticPods",  "labels",   "inPlace"};

AgentConfigOverrides read_overrides(const Json& config) {
  AgentConfigOverrides overrides{.secret_name = std::string(config["secretName"].as_string()),
                                 .kubernetes_version = std::string(config["kubernetesVersion"].as_string())};
  if (config.contains("syncPeriod"))
    overrides.sync_period = davit::parse_duration(config["syncPeriod"].as_string());
  require(!overrides.kubernetes_version.starts_with('v'), "kubernetesVersion: must not have a leading v");
  require(overrides.sync_period.value_or(1s) >= 1s, "syncPeriod: must be at least 1s");
  for (const std::string_view key : {"secretName", "kubernetesVersion"}) {
    require(!config[key].as_string().empty() || !config["agentConfigDir"].as_string().empty(),
            concat(key, ": is required, unless agentConfigDir is set"));
  }
  return overrides;
}

void read_job_settings(const Json& config, Settings& settings) {
  const davit::Field top(config);
  for (const davit::Field& name : top["jobs"].items())
    settings.jobs.insert(read_enum<Job>(name, names_of_jobs));
  if (const std::string directory = top["agentConfigDir"].text(); !directory.empty()) {
    require(directory.starts_with('/'), "agentConfigDir: must be absolute");
    settings.agent_config_dir = clean(directory);
  }
  settings.kubeconfig_file = read_path(top["kubeconfigFile"]);
  settings.containerd_address = read_path(top["containerdAddress"]);
  settings.health_period = davit::parse_duration(top["healthPeriod"].text());
  settings.health_grace = davit::parse_duration(top["healthGrace"].text());
  settings.in_place_timeout = davit::parse_duration(top["inPlaceTimeout"].text());
  require(settings.health_period >= 1s, "healthPeriod: must be at least 1s");
  require(settings.health_grace >= 1s, "healthGrace: must be at least 1s");
  require(settings.in_place_timeout >= 1s && settings.in_place_timeout <= 1h,
          "inPlaceTimeout: must be from 1s to 1h");

  const davit::Field url = top["kubeletHealthURL"];
  url.require(clean(settings.root) == "/" || !url.text().empty() ||
                  !(settings.runs(Job::Health) || settings.runs(Job::InPlace)),
              "is required when root is not /, so that this machine's own kubelet is not checked by mistake");
  settings.kubelet_health_url = url.text("http://127.0.0.1:10248/healthz");
  url.require(is_http_url(settings.kubelet_health_url),
              "must be a URL of the form http[s]://host[:port][/path]");
}

}  // namespace

std::string_view job_name(Job job) {
  return enum_name(job, names_of_jobs);
}

Settings read_settings(const Json& config) {
  const auto text = [&](std::string_view key) { return std::string(config[key].as_string()); };
  Settings settings{
      .overrides = read_overrides(config),
      .has_fixed_host_name = !text("hostName").empty(),
      .host_name = davit::lower_case(text("hostName").empty() ? davit::host_name() : text("hostName")),
      .node_name = text("nodeName").empty() ? environment_variable(text("nodeNameFrom")) : text("nodeName"),
      .node_name_variable = text("nodeNameFrom"),
      .root = text("root"),
      .systemd_address = text("systemdAddress"),
      .containerd_command = text("containerdCommand"),
      .containerd_in_root = config["containerdInRoot"].as_bool(),
      .dry_run = config["dryRun"].as_bool(),
      .rollback = config["rollback"].as_bool(),
      .settle_time = davit::parse_duration(text("settleTime")),
      .policy = read_policy(config),
      .search_path = environment_variable("PATH")};
  settings.overrides.apply_to(settings.agent);
  require(settings.settle_time >= 0s && settings.settle_time <= 2min, "settleTime: must be from 0s to 2m");
  require(!settings.node_name.empty() || davit::is_label_value(settings.host_name),
          concat("hostName: ", quote(settings.host_name), " is not a valid label value, so set nodeName"));
  require(clean(settings.root) == "/" || !settings.systemd_address.empty(),
          "systemdAddress: is required when root is not /, so that units are not sent to this machine's own "
          "systemd");
  read_job_settings(config, settings);
  return settings;
}

}  // namespace nodeagent
