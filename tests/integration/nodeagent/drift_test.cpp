#include "inspected_node_agent.hpp"

namespace davit::test {
namespace {

using Drift = InspectedNodeAgent;

TEST_F(Drift, IsRepairedAndOnlyRestoredBytesRestartAUnit) {
  machine.add_containerd();
  start("{syncPeriod: 1s, driftIgnore: [/etc/ignored]}");
  Osc osc = one_service("new");
  osc.files.push_back(file("/etc/ignored", "ours"));
  osc.cri = containerd("registries: [{upstream: a.test}]");
  apply(osc);
  machine.write("/etc/ignored", "theirs");
  const Lines before = contents();

  machine.sh(
      "chmod 777 /etc/a; rm /etc/containerd/certs.d/a.test/hosts.toml /etc/systemd/system/*.wants/a.service");
  await_syncs(1);
  EXPECT_EQ(contents(), before);
  EXPECT_THAT(machine.starts("a"), ElementsAre("new"));
  await_event("DriftRepaired", "Normal Repaired /etc/a: its mode differs");
  await_event("DriftRepaired", "a.service: it is not enabled");

  machine.write("/etc/a", "old");
  machine.sh("sed -i s/pause:1/pause:0/ /etc/containerd/config.toml");
  await_syncs(1);
  EXPECT_EQ(contents(), before);
  EXPECT_THAT(machine.starts("a"), ElementsAre("new", "new"));
  EXPECT_EQ(machine.starts("containerd").size(), 3);
  EXPECT_EQ(machine.read("/etc/ignored"), "theirs");
}

TEST_F(Drift, ThatIsOnlyReportedRecordsOneEvent) {
  start("{syncPeriod: 1s, drift: report}");
  apply(one_service("new"));
  machine.write("/etc/a", "old");
  const std::string before = machine.listing();
  await_event("DriftDetected", "/etc/a");
  await_syncs(1);
  EXPECT_THAT(events("DriftDetected"), ElementsAre("Warning /etc/a: its content differs"));
  EXPECT_EQ(machine.listing(), before);
  EXPECT_THAT(machine.starts("a"), ElementsAre("new"));
}

TEST_F(Drift, AConvergedNodeGetsNoWriteReloadOrRestart) {
  machine.add_containerd();
  start("{syncPeriod: 1s, rollback: true}");
  Osc osc = one_service("1");
  osc.cri = containerd("registries: [{upstream: a.test}]");
  const std::string first_reload = last_reload();
  apply(osc);
  await_event("OSCApplied", "");
  await_syncs(0);
  ASSERT_NE(last_reload(), first_reload);

  const auto side_effects = [&] {
    return std::tuple(machine.listing(), last_reload(), machine.starts("a"), api_writes());
  };
  const auto before = side_effects();
  await_syncs(2);
  EXPECT_EQ(side_effects(), before);
}

}  // namespace
}  // namespace davit::test
