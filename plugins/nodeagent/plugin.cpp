#include "embedded.hpp"
#include "nodeagent/base/path.hpp"
#include "reconciler.hpp"

#include <davit/names.hpp>
#include <davit/plugin.hpp>
#include <davit/time.hpp>

#include <sys/utsname.h>

#include <cstdlib>
#include <functional>
#include <memory>

namespace nodeagent {
namespace {

namespace kinds = davit::kinds;
using namespace std::chrono_literals;
using davit::Object;

void require(bool condition, std::string_view message) {
  if (!condition) throw Error(Code::Invalid, std::string(message));
}

std::string environment_variable(const std::string& name) {
  const char* value = std::getenv(name.c_str());
  return value ? value : "";
}

std::string kernel_host_name() {
  utsname names{};
  ::uname(&names);
  return names.nodename;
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

Settings read_settings(const Json& config) {
  const auto text = [&](std::string_view key) { return std::string(config[key].as_string()); };
  Settings settings{
      .secret_name = text("secretName"),
      .kubernetes_version = text("kubernetesVersion"),
      .sync_period = davit::parse_duration(text("syncPeriod")),
      .host_name = davit::lower_case(text("hostName").empty() ? kernel_host_name() : text("hostName")),
      .node_name = text("nodeName").empty() ? environment_variable(text("nodeNameFrom")) : text("nodeName"),
      .root = text("root"),
      .systemd_address = text("systemdAddress"),
      .containerd_command = text("containerdCommand"),
      .containerd_in_root = config["containerdInRoot"].as_bool(),
      .dry_run = config["dryRun"].as_bool(),
      .rollback = config["rollback"].as_bool(),
      .settle_time = davit::parse_duration(text("settleTime")),
      .policy = read_policy(config),
      .search_path = environment_variable("PATH")};
  require(!settings.kubernetes_version.starts_with('v'), "kubernetesVersion: leave out the leading v");
  require(settings.sync_period >= 1s, "syncPeriod: it must be at least 1s");
  require(settings.settle_time >= 0s && settings.settle_time <= 2min, "settleTime: it must be from 0s to 2m");
  require(!settings.node_name.empty() || davit::is_label_value(settings.host_name),
          concat("hostName: ", quote(settings.host_name), " cannot be a label's value, so set nodeName"));
  require(
      clean(settings.root) == "/" || !settings.systemd_address.empty(),
      "systemdAddress: it is required when root is not /, or units would go to this machine's own systemd");
  return settings;
}

bool has_new_config(const Object& before, const Object& after) {
  return before["data"][config_key] != after["data"][config_key];
}

void setup(davit::Setup& setup) {
  const Settings settings = read_settings(setup.config());

  // A node may read no Secret and no Node but its own, so both are watched with a selector.
  const bool named = !settings.node_name.empty();
  const Caches caches{
      .secrets = setup.watch(kinds::secret,
                             {.ns = secret_namespace, .fields = "metadata.name=" + settings.secret_name}),
      .nodes =
          setup.watch(kinds::node, {.labels = named ? "" : concat(labels::host_name, "=", settings.host_name),
                                    .fields = named ? "metadata.name=" + settings.node_name : "",
                                    .metadata_only = true})};
  setup.allow(kinds::node, {"patch"});
  setup.records_events();

  const auto reconciler = std::make_shared<Reconciler>(settings, caches);
  setup.on_start(std::bind_front(&Reconciler::start, reconciler));
  setup.on_stop([reconciler](davit::Context&) { reconciler->stop(); });
  const auto to_secret = [key = reconciler->key()](const davit::Context&, const Object&) {
    return std::vector{key};
  };
  // A pass that keeps failing is still tried as often as one that does not.
  const auto longest_retry = std::chrono::ceil<std::chrono::milliseconds>(settings.sync_period);
  davit::ControllerSetup controller = setup.controller(
      "nodeagent", reconciler, {.timeout = 3min, .longest_retry = longest_retry, .without_leadership = true});
  controller.reconciles(caches.secrets, has_new_config)
      .watches(caches.nodes, to_secret, [](const Object&, const Object&) { return false; });
  reconciler->set_controller(controller.handle());
}

}  // namespace
}  // namespace nodeagent

DAVIT_PLUGIN(
    nodeagent::setup, .name = "nodeagent", .version = NODEAGENT_VERSION,
    .description = "Makes a node's files, systemd units and containerd match an OperatingSystemConfig",
    .config_schema = embedded::settings_yaml)
