// Kills the agent during serial and in-place updates.

#include "crashes.hpp"
#include "rollout_parts.hpp"

namespace davit::test {
namespace {

using RolloutCrashes = Crashes;

TEST_F(RolloutCrashes, AKillAtAnyPointOfASerialUpdateKeepsTheLeaseUntilTheNodeIsAnnotated) {
  start_with_injector("{jobs: [serial], settleTime: 0s}");
  const auto lease = [&] { return cluster.get(serial_lease_path(name))["spec"]; };
  const auto offer = [&](const std::string& text) {
    write_config_secret(cluster, name, text, one_service(text).document(), true);
  };
  const auto await_end = [&](const std::string& text) {
    await(text);
    must(eventually(lease, Json::object()));
  };
  offer("first");
  await_end("first");
  const std::size_t points = count_crash_points([&] {
    offer("second");
    await_end("second");
  });

  for (const std::int64_t point : choose_points(points, 6)) {
    SCOPED_TRACE(concat("killed at point ", point));
    const std::string text = concat("killed-at-", point);
    set_countdown(point);
    offer(text);
    ASSERT_EQ(host->process().wait(), 128 + SIGKILL);
    ASSERT_TRUE(machine.read("/etc/a") != text || lease()["holderIdentity"] == name);
    host->start();
    await_end(text);
    ASSERT_EQ(machine.starts("a").back(), text);
  }
}

class InPlaceCrashes : public Crashes {
 protected:
  /// Plays the cluster's part in an update of everything but the CAs, and restarts the agent if it is killed.
  /// Returns how often that was.
  int update_to(std::size_t number) {
    const InPlaceOsc osc{
        .kubelet = concat("1.", number, ".0"),
        .os = concat(number, ".0"),
        .cpu_policy = concat("policy", number),
        .more =
            concat("spec: {inPlaceUpdates: {credentialsRotation: {serviceAccountKey: {lastInitiationTime: '",
                   3000 + number, "-01-01T00:00:00Z'}}}}")};
    int kills = 0;
    const auto await_while_restarting = [&](const std::function<bool()>& done) {
      must(eventually([&] {
        if (!host->process().running()) {
          ++kills;
          host->start();
        }
        return done();
      }));
    };
    machine.write(cpu_manager_state, "state");
    add_secret(name + "-token", "token", osc.os);
    create_pod_on(cluster, name, name, "daemon");
    set_drained(cluster, name);
    const std::string checksum = submit_text(osc.document().dump());
    await_while_restarting(
        [&] { return host->log().find("reboot into the OS version " + osc.os) != std::string::npos; });
    EXPECT_EQ(cluster.list(concat("/api/v1/namespaces/", name, "/pods")).size(), 1);
    EXPECT_FALSE(node_metadata(cluster, name)["labels"].contains(result_label));

    // A real reboot would restart the agent. A change of this annotation makes it sync too.
    boot_into(machine, osc.os);
    cluster.patch(node_path(), {{"metadata", {{"annotations", {{os_annotation, "look again"}}}}}});
    await_while_restarting([&] { return applied() == checksum; });
    EXPECT_EQ(node_metadata(cluster, name)["labels"][result_label], "successful");
    EXPECT_THAT(cluster.list(concat("/api/v1/namespaces/", name, "/pods")), IsEmpty());
    EXPECT_EQ(machine.starts("kubelet").back(), osc.kubelet);
    EXPECT_EQ(machine.status("kubelet"), "enabled active");
    EXPECT_EQ(machine.read("/etc/token"), osc.os);
    EXPECT_THAT(contents(), testing::Each(Not(testing::StartsWith("unfinished"))));
    set_drained(cluster, name, false);
    await_idle();
    return kills;
  }

  KubeletHealth kubelet;
};

TEST_F(InPlaceCrashes, AKillAtAnyPointStillEndsInSuccessAfterTheReboot) {
  boot_into(machine, "1.0");
  machine.write(
      "/etc/agent/config.yaml",
      concat("{apiVersion: nodeagent.config.gardener.cloud/v1alpha1, kind: NodeAgentConfiguration,",
             " controllers: {token: {syncConfigs: [{secretName: ", name, "-token, path: /etc/token}]}}}"));
  start_with_injector(concat("{jobs: [inPlace], settleTime: 0s, drift: 'off', agentConfigDir: /etc/agent, ",
                             kubelet.setting(), "}"));
  await(submit_text(InPlaceOsc().document().dump()));
  std::size_t number = 2;
  const std::size_t points = count_crash_points([&] { update_to(number); });

  for (const std::int64_t point : choose_points(points, 10)) {
    SCOPED_TRACE(concat("killed at point ", point));
    set_countdown(point);
    ASSERT_EQ(update_to(++number), 1);
    ASSERT_FALSE(HasFailure());
  }
}

}  // namespace
}  // namespace davit::test
