#include "embedded.hpp"
#include "reconciler.hpp"

#include <davit/plugin.hpp>

#include <functional>
#include <memory>

namespace nodeagent {
namespace {

namespace kinds = davit::kinds;
using namespace std::chrono_literals;
using davit::Object;

bool has_new_config(const Object& before, const Object& after) {
  return before["data"][config_key] != after["data"][config_key];
}

void setup(davit::Setup& setup) {
  const Settings settings = read_settings(setup.config());

  // A node may be allowed to read only its own Secret and Node, so both are watched with a selector.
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
  setup.supports_plans();

  const auto reconciler = std::make_shared<Reconciler>(settings, caches);
  setup.on_start(std::bind_front(&Reconciler::start, reconciler));
  setup.on_stop([reconciler](davit::Context&) { reconciler->stop(); });
  const auto to_secret = [key = reconciler->key()](const davit::Context&, const Object&) {
    return std::vector{key};
  };
  // Cap the backoff at `syncPeriod`, so that a failing sync is retried at least as often as a successful one
  // is repeated.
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
