// Tests that no PVC is resized, and no cooldown is lost, because an informer cache is stale.

#include "fixture.hpp"
#include "support/faulty_http_proxy.hpp"

#include <davit/time.hpp>

#include <atomic>

namespace davit::test {
namespace {

using testing::HasSubstr;

class StaleCaches : public ScalingTest {
 protected:
  void SetUp() override { start({{"server", proxy.url()}}); }
  void TearDown() override { host.reset(); }

  // Creates the PVC "data", waits until it is selected and reported as nearly empty, and then delays all
  // watch events.
  void select_pvc_and_hold_watches() {
    create_pvc("data");
    fake_sidecar.set_usage("data", 10);
    run_pod(pod("app", {"data"}), fake_sidecar.ip());
    must(reaches("data", "OK"));
    proxy.hold_watches(true);
  }

  // Reports the volume as 90% full, and returns the PVC's storage request after three polls.
  Json request_once_full() {
    fake_sidecar.set_usage("data", 90);
    must(fake_sidecar.wait_for_three_polls());
    return request_of("data");
  }

  FaultyHttpProxy proxy{cluster};
};

TEST_F(StaleCaches, KeepTheCooldownOfAPvcThatIsNotCached) {
  proxy.intercept(
      [](const Received& request) {
        return request.path.ends_with("/persistentvolumeclaims") && request.parameter("watch") == "true";
      },
      [](Exchange& exchange) {
        exchange.start_chunked();
        exchange.hang();
      });
  start({{"server", proxy.url()}});
  apply_inspector("main", "cooldown: 6h");
  run_pod_with_full_pvcs({{"data", ""}});
  ASSERT_TRUE(reaches("data", "NotBound"));

  const Json entry{{"requestedAt", format_time(now())}, {"requestedSize", "100Gi"}};
  cluster.patch(path("poddiskinspectors", "main/status"),
                {{"status", {{"pvcScalingStatus", {{ns + "/data", entry}, {ns + "/gone", entry}}}}}});
  EXPECT_TRUE(eventually([&] { return status()["pvcScalingStatus"]; }, Json{{ns + "/data", entry}}));
  start();
  EXPECT_TRUE(reaches("data", "Cooldown"));
}

TEST_F(StaleCaches, CauseNoResizeAfterTheInspectorSwitchesToDryRun) {
  apply_inspector();
  select_pvc_and_hold_watches();
  apply_inspector("main", "dryRun: true");
  fake_sidecar.set_usage("data", 90);
  // Status writes from the stale cache conflict, which slows the polls down. So the state is read from the
  // metric.
  ASSERT_TRUE(eventually([&] { return host->metric("davit_pvcscaling_state", {{"state", "NoData"}}); }, 1));
  proxy.hold_watches(false);
  EXPECT_TRUE(reaches("data", "DryRun"));
  EXPECT_TRUE(grows_to("data", "100Gi"));
}

TEST_F(StaleCaches, CauseNoResizeAfterTheInspectorIsDeleted) {
  apply_inspector();
  select_pvc_and_hold_watches();
  cluster.remove(path("poddiskinspectors", "main"));
  EXPECT_EQ(request_once_full(), "100Gi");
}

TEST_F(StaleCaches, CauseNoResizeOfAPvcThatAnOlderInspectorNowSelects) {
  apply_inspector("a-older", "dryRun: true");
  apply_inspector();
  select_pvc_and_hold_watches();
  apply_inspector("a-older", "dryRun: true", "{source: Kubelet, claimSelector: {}}");
  EXPECT_EQ(request_once_full(), "100Gi");
  EXPECT_THAT(message_of("data"), HasSubstr("a-older has just selected"));
}

TEST_F(StaleCaches, CauseNoResizeWithOutdatedPodAnnotations) {
  apply_inspector();
  select_pvc_and_hold_watches();
  cluster.patch(path("pods", "app"), {{"metadata", {{"annotations", annotations("max-size: 110Gi")}}}});
  EXPECT_EQ(request_once_full(), "100Gi");
  EXPECT_THAT(message_of("data"), HasSubstr("Pod app has just changed"));
  proxy.hold_watches(false);
  EXPECT_TRUE(grows_to("data", "110Gi"));
}

TEST_F(StaleCaches, CauseNoResizeWithStatsFromTheIpOfADeletedPod) {
  apply_inspector();
  cluster.create(path("pods"), pod("a-older", {"data"}));
  select_pvc_and_hold_watches();
  cluster.remove(path("pods", "app"));
  EXPECT_EQ(request_once_full(), "100Gi");
  EXPECT_THAT(message_of("data"), HasSubstr("Pod app has just changed"));
}

TEST_F(StaleCaches, CauseNoResizeOfAPvcThatNoLongerMatchesTheClaimSelector) {
  std::atomic<int> available = 90;
  proxy.intercept([](const Received& request) { return request.path.ends_with("/proxy/stats/summary"); },
                  [&](Exchange& exchange) {
                    const Json stats{{"pvcRef", {{"namespace", ns}, {"name", "data"}}},
                                     {"capacityBytes", 100},
                                     {"availableBytes", available.load()},
                                     {"time", format_time(now())}};
                    exchange.reply(200, concat(R"({"pods":[{"volume":[)", stats.dump(), "]}]}"));
                  });
  apply_inspector("main", "{}", "{source: Kubelet, claimSelector: {matchLabels: {tier: queue}}}");
  create_pvc("data", "{}", "100Gi", "metadata: {labels: {tier: queue}}");
  cluster.create(path("pods"), pod("app", {"data"}, "{enabled: null}", "nodeName: up"));
  EXPECT_TRUE(reaches("data", "OK"));

  proxy.hold_watches(true);
  cluster.patch(path("persistentvolumeclaims", "data"), yaml("metadata: {labels: null}"));
  available = 10;
  EXPECT_TRUE(eventually([&] { return message_of("data"); }, HasSubstr("no longer matches")));
  EXPECT_TRUE(grows_to("data", "100Gi"));
  host.reset();
}

}  // namespace
}  // namespace davit::test
