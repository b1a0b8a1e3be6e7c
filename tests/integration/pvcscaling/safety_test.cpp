// What keeps a PVC from growing when it should not: under late caches, after a restore, and against a Pod.

#include "fixture.hpp"
#include "support/faulty_http_proxy.hpp"

#include <davit/time.hpp>

#include <algorithm>
#include <atomic>

namespace davit::test {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;

class StaleCaches : public ScalingTest {
 protected:
  void SetUp() override { start({{"server", proxy.url()}}); }
  void TearDown() override { host.reset(); }

  // Leaves the PVC "data" enrolled and nearly empty, and then holds back the events of every watch.
  void select_pvc_and_hold_watches() {
    create_pvc("data");
    fake_sidecar.set_usage("data", 10);
    run_pod(pod("app", {"data"}), fake_sidecar.ip());
    must(reaches("data", "OK"));
    proxy.hold_watches(true);
  }

  // Fills the volume, and returns its request once the host has had time to act on that.
  Json request_once_full() {
    fake_sidecar.set_usage("data", 90);
    must(fake_sidecar.wait_for_three_polls());
    return cluster.get(path("persistentvolumeclaims", "data"))["spec"]["resources"]["requests"]["storage"];
  }

  [[nodiscard]] std::string message() const { return std::string(volume("data")["message"].as_string()); }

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
  // The status cannot be written from the late cache, so the passes slow down and the metric shows the state.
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
  EXPECT_THAT(message(), HasSubstr("a-older has just enrolled"));
}

TEST_F(StaleCaches, CauseNoResizeWithOutdatedPodAnnotations) {
  apply_inspector();
  select_pvc_and_hold_watches();
  cluster.patch(path("pods", "app"), {{"metadata", {{"annotations", annotations("max-size: 110Gi")}}}});
  EXPECT_EQ(request_once_full(), "100Gi");
  EXPECT_THAT(message(), HasSubstr("Pod app has just changed"));
  proxy.hold_watches(false);
  EXPECT_TRUE(grows_to("data", "110Gi"));
}

TEST_F(StaleCaches, CauseNoResizeWithStatsFromTheIpOfADeletedPod) {
  apply_inspector();
  cluster.create(path("pods"), pod("a-older", {"data"}));
  select_pvc_and_hold_watches();
  cluster.remove(path("pods", "app"));
  EXPECT_EQ(request_once_full(), "100Gi");
  EXPECT_THAT(message(), HasSubstr("Pod app has just changed"));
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
  EXPECT_TRUE(eventually([&] { return message(); }, HasSubstr("no longer matches")));
  EXPECT_TRUE(grows_to("data", "100Gi"));
  host.reset();
}

using Restores = ScalingTest;

TEST_F(Restores, KeepTheCooldownThoughEveryUidIsNewAndTheStatusIsLost) {
  apply_inspector("main", "cooldown: 6h");
  run_pod_with_full_pvcs({{"data", ""}});
  ASSERT_TRUE(reaches("data", "Resizing"));
  const Json cooldown_end = volume("data")["nextResizeAt"];
  host.reset();
  const Json kept = cluster.patch(path("persistentvolumeclaims", "data"),
                                  yaml("metadata: {finalizers: null}"))["metadata"]["annotations"];
  cluster.remove(path("persistentvolumeclaims", "data"));
  cluster.remove(path("poddiskinspectors", "main"));

  apply_inspector("main", "cooldown: 6h");
  create_pvc("data", "{}", "120Gi", Json{{"metadata", {{"annotations", kept}}}}.dump());
  fake_sidecar.set_usage("data", 90, 120 * gi);
  start();
  ASSERT_TRUE(reaches("data", "Cooldown"));
  EXPECT_EQ(volume("data")["nextResizeAt"], cooldown_end);
  EXPECT_EQ(status()["pvcScalingStatus"][ns + "/data"]["claimUID"],
            cluster.get(path("persistentvolumeclaims", "data"))["metadata"]["uid"]);
  EXPECT_TRUE(grows_to("data", "120Gi"));
}

using Tenants = ScalingTest;

TEST_F(Tenants, LiftMaxSizeWithAWarningButNeverHardMaxSize) {
  apply_inspector("main", "maxSize: 110Gi");
  apply_inspector("capped", "{maxSize: 110Gi, hardMaxSize: 110Gi}");
  for (const std::string name : {"main", "capped"}) {
    create_pvc(name + "-data");
    fake_sidecar.set_usage(name + "-data", 90);
    run_pod(pod(name + "-app", {name + "-data"},
                concat("{max-size: 60Ti, increase-quantity: 100Ti, operator-name: ", name, "}")),
            fake_sidecar.ip());
  }
  EXPECT_TRUE(grows_to("main-data", "60Ti"));
  EXPECT_TRUE(grows_to("capped-data", "110Gi"));
  EXPECT_TRUE(has_events("main", "LimitLifted"));
  EXPECT_TRUE(has_events("main-data", "LimitLifted"));
  for (const Json& event : cluster.list(path("events") + "?fieldSelector=reason=LimitLifted")) {
    EXPECT_EQ(event["type"], "Warning");
    EXPECT_THAT(std::string(event["message"].as_string()),
                HasSubstr("of Pod main-app lifts the inspector's maxSize from 110Gi to 60Ti"));
  }
}

TEST_F(Tenants, CannotSwitchOffDryRunFromAPod) {
  apply_inspector("main", "dryRun: true");
  create_pvc("data");
  create_pvc("chosen", "dry-run: 'false'");
  for (const std::string_view name : {"data", "chosen"}) fake_sidecar.set_usage(name, 90);
  run_pod(pod("app", {"data", "chosen"}, "dry-run: 'false'"), fake_sidecar.ip());
  EXPECT_TRUE(grows_to("chosen", "120Gi"));
  EXPECT_TRUE(reaches("data", "DryRun"));
  EXPECT_TRUE(has_events("data", "InvalidAnnotation"));
}

using Limits = ScalingTest;

TEST_F(Limits, ApplyToAPodWithTooManyPvcsOrOverlongNames) {
  apply_inspector();
  std::vector<std::string> names{std::string(100'000, 'x')};
  for (int i = 0; i < 300; ++i) names.push_back(concat("pvc-", i));
  EXPECT_EQ(cluster.create(path("pods"), pod("many-pvcs", names))["spec"]["containers"].size(), 1U);
  run_pod_with_full_pvcs({{"data", ""}});
  EXPECT_TRUE(grows_to("data", "120Gi"));
  EXPECT_TRUE(has_events("main", "TooManyClaims"));
  EXPECT_TRUE(eventually([&] { return status()["volumeCount"]; }, Json(257)));
  EXPECT_LT(status().dump().size(), 50'000U);
}

TEST_F(Limits, ForgetDeletedPodsBetweenPolls) {
  apply_inspector("main", "{}", "pollInterval: 1h");
  ASSERT_TRUE(has_events("main", "PVCAutoScaleCollectUsage"));
  for (const std::string name : {"first", "second"}) {
    create_pvc(name);
    fake_sidecar.set_usage(name, 10);
    run_pod(pod(name, {name}), fake_sidecar.ip());
    ASSERT_TRUE(reaches(name, "OK"));
    if (name == "first") cluster.remove(path("pods", name));
  }
  EXPECT_EQ(status()["volumeCount"], Json(1));
  EXPECT_EQ(host->metric("davit_pvcscaling_state", {{"persistentvolumeclaim", "first"}}), std::nullopt);
}

using Polls = ScalingTest;

TEST_F(Polls, AreNotTriggeredByStatusWritesAndReadNothingFromTheApiServer) {
  apply_inspector();
  create_pvc("data");
  fake_sidecar.set_script([](Exchange& exchange) {
    exchange.reply(200, concat(R"([{"pvc_name":"data","all_bytes":100,"free_bytes":)",
                               99 - exchange.request().number % 50, "}]"));
  });
  run_pod(pod("app", {"data"}), fake_sidecar.ip());
  ASSERT_TRUE(reaches("data", "OK"));

  const auto reconciles = [&] { return host->metric("controller_runtime_reconcile_total").value_or(0); };
  const double before = reconciles();
  const Time began = now();
  ASSERT_TRUE(fake_sidecar.wait_for_three_polls());
  EXPECT_LE(reconciles() - before, static_cast<double>((now() - began) / 1s + 2));
  EXPECT_GE(volume("data")["usedSpacePercentage"].as_int(), 4);
  const auto reads_an_object = [](const Audited& request) {
    return request.verb == "get" &&
           (request.resource == "pods" || request.resource == "persistentvolumeclaims");
  };
  EXPECT_EQ(std::ranges::count_if(host->requests(), reads_an_object), 0);
}

}  // namespace
}  // namespace davit::test
