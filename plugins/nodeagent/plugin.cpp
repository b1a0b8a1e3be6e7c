#include "embedded.hpp"
#include "nodeagent/credentials/credentials.hpp"
#include "nodeagent/rollout/rollout.hpp"
#include "nodeagent/upkeep/upkeep.hpp"
#include "reconciler.hpp"

#include <davit/plugin.hpp>

#include <functional>
#include <memory>

namespace nodeagent {
namespace {

void setup(davit::Setup& setup) {
  const auto agent = std::make_shared<Agent>(setup);
  setup.allow(davit::kinds::node, {"patch"});
  setup.records_events();
  setup.supports_plans();
  setup.on_start(std::bind_front(&Agent::start, agent));
  setup.on_stop([agent](davit::Context&) { agent->stop(); });

  declare_sync(setup, agent);
  declare_upkeep_jobs(setup, agent);
  declare_credentials_jobs(setup, agent);
  declare_rollout_jobs(setup, agent);
}

}  // namespace
}  // namespace nodeagent

DAVIT_PLUGIN(
    nodeagent::setup, .name = "nodeagent", .version = NODEAGENT_VERSION,
    .description = "Makes a node's files, systemd units and containerd match an OperatingSystemConfig",
    .config_schema = embedded::settings_yaml)
