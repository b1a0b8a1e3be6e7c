// Runs the nodeagent plugin's job restart under every fault, on a real systemd.

#include "integration/nodeagent/upkeep_fixture.hpp"

#include <davit/testing.hpp>

namespace davit::test {
namespace {

void restart_by_annotation(Trial& trial) {
  const std::string& name = trial.ns();
  const std::string node_path = "/api/v1/nodes/" + name;
  const Machine machine;
  machine.add_vendor_service("a");
  machine.add_vendor_service("b");
  create_node(trial.cluster(), name);
  trial.start_host(agent_on(machine, name, name, "jobs: [restart]"));
  trial.observe("the starts of a", [&] { return machine.starts("a").size(); });
  trial.observe("the starts of b", [&] { return machine.starts("b").size(); });

  for (const char* step : {"first", "second"}) {
    trial.cluster().patch(node_path, restart_patch("a,b"));
    trial.settle(concat("the ", step, " annotation is gone"), [&] {
      return !trial.cluster().get(node_path)["metadata"]["annotations"].contains(restart_annotation) &&
             machine.read(concat(state_directory, "/davit-restart-request")) == absent;
    });
  }
  must(satisfies(machine.starts("a"), testing::SizeIs(3)));
  must(satisfies(machine.starts("b"), testing::SizeIs(3)));
}

TEST(NodeAgentRestartSweep, EachAnnotationRestartsItsServicesOnce) {
  EXPECT_TRUE(sweep(ControlPlane::shared(), restart_by_annotation, {.parallel = 4}));
}

}  // namespace
}  // namespace davit::test
