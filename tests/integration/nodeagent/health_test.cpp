#include "support/faulty_http_proxy.hpp"
#include "upkeep_fixture.hpp"

#include <atomic>

namespace davit::test {
namespace {

class HealthJob : public Upkeep {
 protected:
  HealthJob() { machine.add_vendor_service("kubelet"); }

  void start_checks(std::string_view grace, const std::string& server = {}) {
    start_jobs(concat("{jobs: [health], healthPeriod: 1s, healthGrace: ", grace, ", kubeletHealthURL: '",
                      kubelet_.url(), "'}"),
               server);
  }
  [[nodiscard]] int kubelet_restarts() const {
    return static_cast<int>(machine.starts("kubelet").size()) - 1;
  }
  Json addresses() { return cluster.get(node_path())["status"]["addresses"]; }

  /// Starts the job on a Node with an InternalIP, and waits until the job has seen that.
  void start_with_address(std::string_view grace, const std::string& server = {}) {
    patch_status("addresses: [{type: InternalIP, address: 127.0.0.1}, {type: Hostname, address: a}]");
    start_checks(grace, server);
    await_first_run("nodeagent-health-node");
  }

  /// The kubelet responds with 500 until it has been restarted this often, and to this many checks.
  std::atomic<int> needed_restarts = 0;
  std::atomic<int> failing_checks = 0;

 private:
  ScriptedServer kubelet_{[this](Exchange& exchange) {
    exchange.reply(failing_checks-- > 0 || kubelet_restarts() < needed_restarts ? 500 : 200);
  }};
};

TEST_F(HealthJob, RestartsAKubeletThatFailsPastTheGraceOnce) {
  start_with_address("1s");
  needed_restarts = 1;
  await_event("kubelet", "Normal kubelet is healthy again");
  EXPECT_THAT(events("kubelet"),
              testing::UnorderedElementsAre(
                  "Warning kubelet is not healthy: its health check responds with the status 500",
                  HasSubstr("Warning Restarting kubelet.service"), HasSubstr("Normal")));
  EXPECT_EQ(kubelet_restarts(), 1);
}

TEST_F(HealthJob, OnlyReportsAShorterOutage) {
  start_with_address("1h");
  failing_checks = 1;
  await_event("kubelet", "Normal kubelet is healthy again");
  EXPECT_THAT(events("kubelet"), Contains(HasSubstr("Warning kubelet is not healthy")));
  EXPECT_EQ(kubelet_restarts(), 0);
}

TEST_F(HealthJob, RestartsTheKubeletWhileTheApiServerDoesNotAnswer) {
  FaultyHttpProxy proxy(cluster, name, name);
  proxy.swallow([](const Received&) { return true; });
  needed_restarts = 1;
  start_checks("1s", proxy.url());
  EXPECT_TRUE(eventually([&] { return kubelet_restarts(); }, 1));
}

TEST_F(HealthJob, LeavesAKubeletThatTheConfigStops) {
  start_checks("1s");
  await(submit({.units = {yaml("{name: kubelet.service, command: stop}")}}));
  needed_restarts = 1;
  await_runs("nodeagent-health-kubelet", 3);
  EXPECT_EQ(machine.status("kubelet"), "enabled inactive");
  EXPECT_THAT(events("kubelet"), Not(Contains(HasSubstr("not healthy"))));
}

TEST_F(HealthJob, RestoresALostInternalIpBesideTheOtherAddresses) {
  start_with_address("1h");
  patch_status("addresses: [{type: Hostname, address: b}]");
  EXPECT_TRUE(eventually([&] { return addresses(); },
                         yaml("[{type: Hostname, address: b}, {type: InternalIP, address: 127.0.0.1}]")));
  await_event("kubelet", "Warning The Node has neither an InternalIP nor an ExternalIP");
  EXPECT_EQ(kubelet_restarts(), 0);
}

TEST_F(HealthJob, RestartsTheKubeletOnceIfTheInternalIpCannotBeWritten) {
  FaultyHttpProxy proxy(cluster, name, name);
  proxy.intercept([](const Received& request) { return request.path.ends_with("/status"); },
                  [](Exchange& exchange) { exchange.reply(500); });
  start_with_address("1h", proxy.url());
  patch_status("addresses: null");
  await_event("kubelet", "the Node's InternalIP could not be restored");
  await_runs("nodeagent-health-node", 2);
  EXPECT_EQ(kubelet_restarts(), 1);
}

TEST_F(HealthJob, OnlyWarnsOfANodeThatKeepsTurningReady) {
  start_with_address("1h");
  for (int turn = 0; turn < 10; ++turn) {
    const double runs = runs_of("nodeagent-health-node");
    patch_status(concat("conditions: [{type: Ready, status: '", turn % 2 == 0 ? "False" : "True", "'}]"));
    ASSERT_TRUE(eventually([&] { return runs_of("nodeagent-health-node"); }, testing::Gt(runs)));
  }
  await_event("kubelet", "Warning The Node has turned Ready 5 times within 10 minutes");
  EXPECT_EQ(kubelet_restarts(), 0);
}

}  // namespace
}  // namespace davit::test
