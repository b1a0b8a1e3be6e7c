#include "support/faulty_http_proxy.hpp"
#include "upkeep_fixture.hpp"

#include <atomic>

namespace davit::test {
namespace {

class RestartJob : public Upkeep {
 protected:
  RestartJob() {
    machine.add_vendor_service("a");
    machine.add_vendor_service("b");
  }

  void await_removal() {
    must(eventually([&] { return has_restart_request(); }, false));
  }
  [[nodiscard]] std::size_t restarts(std::string_view unit) const { return machine.starts(unit).size() - 1; }

  static bool is_node_patch(const Received& request) {
    return request.method == "PATCH" && request.path.starts_with("/api/v1/nodes/");
  }
};

TEST_F(RestartJob, RestartsEachListedServiceOnceAndWarnsOfAnUnknownOne) {
  start_jobs("jobs: [restart]");
  request_restart("a, nosuch,,b.service,a.service");
  await_removal();
  EXPECT_EQ(restarts("a"), 1);
  EXPECT_EQ(restarts("b"), 1);
  EXPECT_TRUE(
      eventually([&] { return events("SystemDUnitRestart"); },
                 testing::UnorderedElementsAre("Normal Restarted a.service", "Normal Restarted b.service",
                                               HasSubstr("Warning Cannot restart nosuch.service"))));

  request_restart("a, nosuch,,b.service,a.service");
  await_removal();
  EXPECT_EQ(restarts("a"), 2);
}

TEST_F(RestartJob, RefusesAPattern) {
  machine.add_vendor_unit("worker@.service", service("worker")["content"].as_string());
  machine.sh("systemctl start worker@1");
  start_jobs("jobs: [restart]");
  request_restart("*@");
  await_removal();
  await_event("SystemDUnitRestart", R"(Warning Cannot restart "*@": it is not a valid unit name)");
  EXPECT_EQ(restarts("worker@1"), 0);
}

TEST_F(RestartJob, ExitsOnceForItsOwnUnitAfterRestartingTheOthers) {
  machine.sh(
      "ln -s /usr/lib/systemd/system/a.service /etc/systemd/system/alias.service; systemctl daemon-reload");
  request_restart("");
  start_jobs("{jobs: [restart], selfUnit: a.service}");
  await_removal();
  for (const char* own_name : {"a", "alias"}) {
    request_restart(concat(own_name, ",b"));
    EXPECT_EQ(host->process().wait(), 0);
    EXPECT_FALSE(has_restart_request());
    host->start();
    await_first_run("nodeagent-restart");
  }
  EXPECT_TRUE(host->process().running());
  EXPECT_EQ(restarts("a"), 0);
  EXPECT_EQ(restarts("b"), 2);
}

TEST_F(RestartJob, DoesNotRestartAgainWhileTheAnnotationCannotBeRemoved) {
  std::atomic<int> refusals = 0;
  FaultyHttpProxy proxy(cluster, name, name);
  proxy.intercept([&](const Received& request) { return is_node_patch(request) && ++refusals <= 2; },
                  [](Exchange& exchange) { exchange.reply(500); });
  start_jobs("jobs: [restart]", proxy.url());
  request_restart("a");
  await_removal();
  EXPECT_EQ(restarts("a"), 1);
  await_event("JobFailed", "The job restart failed");
}

TEST_F(RestartJob, KeepsAValueThatIsSetDuringTheRestarts) {
  machine.add_vendor_unit("slow.service", "[Service]\nType=oneshot\nExecStart=/bin/cat /run/gate\n");
  machine.sh("mkfifo /run/gate");
  start_jobs("jobs: [restart]");
  request_restart("a,slow");
  ASSERT_TRUE(eventually([&] { return machine.property("slow", "ActiveState"); }, "activating"));
  request_restart("b");
  machine.sh("echo >/run/gate");
  await_removal();
  EXPECT_EQ(restarts("a"), 1);
  EXPECT_EQ(restarts("b"), 1);
}

}  // namespace
}  // namespace davit::test
