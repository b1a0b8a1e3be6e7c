// Runs the nodeagent plugin under every fault while it applies a node's first config and an update, on a real
// systemd.

#include "integration/nodeagent/rollout_parts.hpp"

#include <davit/testing.hpp>

namespace davit::test {
namespace {

void update_a_node(Trial& trial) {
  const std::string& name = trial.ns();
  const Machine machine;
  machine.write("/etc/vendor", "theirs");
  const auto node = [&] { return trial.cluster().get("/api/v1/nodes/" + name); };
  create_node(trial.cluster(), name);
  trial.start_host(agent_on(machine, name, name, "{}"));
  trial.observe("the Node's labels", [&] { return node()["metadata"]["labels"]; });
  trial.observe("each start of the unit", [&] { return join(machine.starts("greeter"), ", "); });
  trial.observe("the file that the update drops", [&] { return machine.read("/etc/extra"); });

  const auto apply = [&](const std::string& checksum, const Osc& osc) {
    write_config_secret(trial.cluster(), name, checksum, osc.document());
    trial.settle(concat("the ", checksum, " config is applied"),
                 [&] { return node()["metadata"]["annotations"]["checksum/cloud-config-data"] == checksum; });
  };
  const Json greeter = service("greeter", "filePaths: [/etc/greeter]");
  apply("first",
        {.files = {file("/etc/greeter", "hello"), file("/etc/extra", "x"), file("/etc/vendor", "ours")},
         .units = {greeter}});
  apply("second", {.files = {file("/etc/greeter", "goodbye")}, .units = {greeter}});
  must(satisfies(machine.starts("greeter"), ElementsAre("hello", "goodbye")));
  must(satisfies(machine.read("/etc/vendor"), testing::Eq("theirs")));
}

TEST(NodeAgentSweep, ANodesUpdateRestartsItsUnitOnceAndRestoresAnOriginal) {
  EXPECT_TRUE(sweep(ControlPlane::shared(), update_a_node, {.parallel = 4}));
}

}  // namespace
}  // namespace davit::test
