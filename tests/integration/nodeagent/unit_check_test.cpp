#include "signer.hpp"
#include "upkeep_fixture.hpp"

namespace davit::test {
namespace {

class UnitsJob : public Upkeep {
 protected:
  void start_check(std::string_view stuck_threshold = "1h") {
    write_agent_config(machine,
                       yaml(concat("controllers: {systemdUnitCheck: {syncPeriod: 1s, stuckThreshold: ",
                                   stuck_threshold, "}}")));
    start_jobs(concat("{jobs: [units], agentConfigDir: ", state_directory, "}"));
  }
  Json units_ready() { return condition(cluster.get(node_path()), "SystemdUnitsReady"); }
  void await_condition(std::string_view part) {
    must(eventually([&] { return units_ready(); }, includes(yaml(part))));
  }

  /// A service whose start does not end while /run/stuck exists.
  const Json sticking =
      unit_file("sticking.service",
                "[Service]\nType=oneshot\nExecStart=/bin/sh -c 'test ! -e /run/stuck || sleep infinity'\n");
};

TEST_F(UnitsJob, NamesFailedStuckAndInactiveUnitsAndKeepsOtherConditions) {
  patch_status("conditions: [{type: Ready, status: 'True', reason: KubeletReady}]");
  const Json ready = condition(cluster.get(node_path()), "Ready");
  start_check("1s");
  await_first_run("nodeagent-units");
  EXPECT_EQ(units_ready(), Json());

  await(submit({.units = {unit_file("a.service", sleeper), unit_file("a.timer", "[Timer]\nOnActiveSec=1h\n"),
                          service("off", "enable: false"), sticking}}));
  machine.sh(
      "touch /run/stuck; systemctl stop a.timer; systemctl kill -s KILL a; systemctl start off; systemctl "
      "start --no-block sticking");
  await_condition(
      R"({status: "False", reason: UnhealthyUnits, message: "a.service has failed; a.timer is inactive;
      off.service is active, but the config disables it; sticking.service has been activating for at least 1s"})");
  EXPECT_EQ(condition(cluster.get(node_path()), "Ready"), ready);
}

TEST_F(UnitsJob, AcceptsUnitsThatNeedNotRunAndThenReportsATransition) {
  machine.add_vendor_service("vendor");
  start_check();
  await(submit(
      {.units = {sticking, failing_service("off").set("enable", false), service("stopped", "command: stop"),
                 yaml("name: vendor.service"), unit_file("timed.service", "[Service]\nExecStart=/bin/true\n"),
                 unit_file("timed.timer", "[Timer]\nOnActiveSec=1h\n"),
                 unit_file("each@.service", sleeper)}}));
  machine.sh("! systemctl start off");
  await_runs("nodeagent-units", 2);
  const Json healthy = units_ready();
  EXPECT_THAT(healthy, includes(yaml("{status: 'True', reason: AllUnitsHealthy}")));

  machine.sh("touch /run/stuck; systemctl start --no-block sticking");
  await_condition("{status: 'True', reason: ProgressingUnits, message: sticking.service is activating}");
  EXPECT_EQ(units_ready()["lastTransitionTime"], healthy["lastTransitionTime"]);
  EXPECT_NE(units_ready()["lastHeartbeatTime"], healthy["lastHeartbeatTime"]);
}

}  // namespace
}  // namespace davit::test
