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

class LateCaches : public ScalingTest {
 protected:
  void SetUp() override { start({{"server", relay.url()}}); }
  void TearDown() override { host.reset(); }

  // Leaves the PVC "data" enrolled and nearly empty, and then holds back the events of every watch.
  void enrol_and_hold_watches() {
    claim("data");
    disks.use("data", 10);
    run(pod("app", {"data"}), disks.ip());
    must(reaches("data", "OK"));
    relay.hold_watches(true);
  }

  // Fills the volume, and returns its request once the host has had time to act on that.
  Json request_once_full() {
    disks.use("data", 90);
    must(disks.three_passes());
    return cluster.get(path("persistentvolumeclaims", "data"))["spec"]["resources"]["requests"]["storage"];
  }

  [[nodiscard]] std::string message() const { return std::string(volume("data")["message"].as_string()); }

  FaultyHttpProxy relay{cluster};
};

TEST_F(LateCaches, KeepTheCooldownOfAPvcThatTheyLack) {
  relay.intercept(
      [](const Received& request) {
        return request.path.ends_with("/persistentvolumeclaims") && request.parameter("watch") == "true";
      },
      [](Exchange& exchange) {
        exchange.start_chunked();
        exchange.hang();
      });
  start({{"server", relay.url()}});
  inspector("main", "cooldown: 6h");
  full_claims({{"data", ""}});
  ASSERT_TRUE(reaches("data", "NotBound"));

  const Json entry{{"requestedAt", format_time(now())}, {"requestedSize", "100Gi"}};
  cluster.patch(path("poddiskinspectors", "main/status"),
                {{"status", {{"pvcScalingStatus", {{ns + "/data", entry}, {ns + "/gone", entry}}}}}});
  EXPECT_TRUE(eventually([&] { return status()["pvcScalingStatus"]; }, Json{{ns + "/data", entry}}));
  start();
  EXPECT_TRUE(reaches("data", "Cooldown"));
}

TEST_F(LateCaches, GrowNothingForAnInspectorThatHasTurnedToDryRun) {
  inspector();
  enrol_and_hold_watches();
  inspector("main", "dryRun: true");
  disks.use("data", 90);
  // The status cannot be written from the late cache, so the passes slow down and the metric shows the state.
  ASSERT_TRUE(eventually([&] { return host->metric("davit_pvcscaling_state", {{"state", "NoData"}}); }, 1));
  relay.hold_watches(false);
  EXPECT_TRUE(reaches("data", "DryRun"));
  EXPECT_TRUE(grows_to("data", "100Gi"));
}

TEST_F(LateCaches, GrowNothingForAnInspectorThatIsGone) {
  inspector();
  enrol_and_hold_watches();
  cluster.remove(path("poddiskinspectors", "main"));
  EXPECT_EQ(request_once_full(), "100Gi");
}

TEST_F(LateCaches, GrowNothingThatAnOlderInspectorHasEnrolled) {
  inspector("a-older", "dryRun: true");
  inspector();
  enrol_and_hold_watches();
  inspector("a-older", "dryRun: true", "{source: Kubelet, claimSelector: {}}");
  EXPECT_EQ(request_once_full(), "100Gi");
  EXPECT_THAT(message(), HasSubstr("a-older has just enrolled"));
}

TEST_F(LateCaches, GrowOnlyByThePodsCurrentAnnotations) {
  inspector();
  enrol_and_hold_watches();
  cluster.patch(path("pods", "app"), {{"metadata", {{"annotations", annotations("max-size: 110Gi")}}}});
  EXPECT_EQ(request_once_full(), "100Gi");
  EXPECT_THAT(message(), HasSubstr("Pod app has just changed"));
  relay.hold_watches(false);
  EXPECT_TRUE(grows_to("data", "110Gi"));
}

TEST_F(LateCaches, BelieveNoReadingFromTheAddressOfAPodThatIsGone) {
  inspector();
  cluster.create(path("pods"), pod("a-older", {"data"}));
  enrol_and_hold_watches();
  cluster.remove(path("pods", "app"));
  EXPECT_EQ(request_once_full(), "100Gi");
  EXPECT_THAT(message(), HasSubstr("Pod app has just changed"));
}

TEST_F(LateCaches, GrowNothingThatHasLeftTheClaimSelector) {
  std::atomic<int> available = 90;
  relay.intercept([](const Received& request) { return request.path.ends_with("/proxy/stats/summary"); },
                  [&](Exchange& exchange) {
                    const Json stats{{"pvcRef", {{"namespace", ns}, {"name", "data"}}},
                                     {"capacityBytes", 100},
                                     {"availableBytes", available.load()},
                                     {"time", format_time(now())}};
                    exchange.reply(200, concat(R"({"pods":[{"volume":[)", stats.dump(), "]}]}"));
                  });
  inspector("main", "{}", "{source: Kubelet, claimSelector: {matchLabels: {tier: queue}}}");
  claim("data", "{}", "100Gi", "metadata: {labels: {tier: queue}}");
  cluster.create(path("pods"), pod("app", {"data"}, "{enabled: null}", "nodeName: up"));
  EXPECT_TRUE(reaches("data", "OK"));

  relay.hold_watches(true);
  cluster.patch(path("persistentvolumeclaims", "data"), yaml("metadata: {labels: null}"));
  available = 10;
  EXPECT_TRUE(eventually([&] { return message(); }, HasSubstr("no longer matches")));
  EXPECT_TRUE(grows_to("data", "100Gi"));
  host.reset();
}

using Restores = ScalingTest;

TEST_F(Restores, KeepTheCooldownThoughEveryUidIsNewAndTheStatusIsLost) {
  inspector("main", "cooldown: 6h");
  full_claims({{"data", ""}});
  ASSERT_TRUE(reaches("data", "Resizing"));
  const Json cooldown_end = volume("data")["nextResizeAt"];
  host.reset();
  const Json kept = cluster.patch(path("persistentvolumeclaims", "data"),
                                  yaml("metadata: {finalizers: null}"))["metadata"]["annotations"];
  cluster.remove(path("persistentvolumeclaims", "data"));
  cluster.remove(path("poddiskinspectors", "main"));

  inspector("main", "cooldown: 6h");
  claim("data", "{}", "120Gi", Json{{"metadata", {{"annotations", kept}}}}.dump());
  disks.use("data", 90, 120 * gi);
  start();
  ASSERT_TRUE(reaches("data", "Cooldown"));
  EXPECT_EQ(volume("data")["nextResizeAt"], cooldown_end);
  EXPECT_EQ(status()["pvcScalingStatus"][ns + "/data"]["claimUID"],
            cluster.get(path("persistentvolumeclaims", "data"))["metadata"]["uid"]);
  EXPECT_TRUE(grows_to("data", "120Gi"));
}

using Tenants = ScalingTest;

TEST_F(Tenants, LiftMaxSizeWithAWarningButNeverHardMaxSize) {
  inspector("main", "maxSize: 110Gi");
  inspector("capped", "{maxSize: 110Gi, hardMaxSize: 110Gi}");
  for (const std::string name : {"main", "capped"}) {
    claim(name + "-data");
    disks.use(name + "-data", 90);
    run(pod(name + "-app", {name + "-data"},
            concat("{max-size: 60Ti, increase-quantity: 100Ti, operator-name: ", name, "}")),
        disks.ip());
  }
  EXPECT_TRUE(grows_to("main-data", "60Ti"));
  EXPECT_TRUE(grows_to("capped-data", "110Gi"));
  EXPECT_TRUE(raises("main", "LimitLifted"));
  EXPECT_TRUE(raises("main-data", "LimitLifted"));
  for (const Json& event : cluster.list(path("events") + "?fieldSelector=reason=LimitLifted")) {
    EXPECT_EQ(event["type"], "Warning");
    EXPECT_THAT(std::string(event["message"].as_string()),
                HasSubstr("of Pod main-app lifts the inspector's maxSize from 110Gi to 60Ti"));
  }
}

TEST_F(Tenants, CannotSwitchOffDryRunFromAPod) {
  inspector("main", "dryRun: true");
  claim("data");
  claim("chosen", "dry-run: 'false'");
  for (const std::string_view name : {"data", "chosen"}) disks.use(name, 90);
  run(pod("app", {"data", "chosen"}, "dry-run: 'false'"), disks.ip());
  EXPECT_TRUE(grows_to("chosen", "120Gi"));
  EXPECT_TRUE(reaches("data", "DryRun"));
  EXPECT_TRUE(raises("data", "InvalidAnnotation"));
}

using Bounds = ScalingTest;

TEST_F(Bounds, HoldForAPodWithTooManyPvcsOrOverlongNames) {
  inspector();
  std::vector<std::string> names{std::string(100'000, 'x')};
  for (int i = 0; i < 300; ++i) names.push_back(concat("pvc-", i));
  EXPECT_EQ(cluster.create(path("pods"), pod("greedy", names))["spec"]["containers"].size(), 1U);
  full_claims({{"data", ""}});
  EXPECT_TRUE(grows_to("data", "120Gi"));
  EXPECT_TRUE(raises("main", "TooManyClaims"));
  EXPECT_TRUE(eventually([&] { return status()["volumeCount"]; }, Json(257)));
  EXPECT_LT(status().dump().size(), 50'000U);
}

TEST_F(Bounds, HoldBetweenPassesForPodsThatComeAndGo) {
  inspector("main", "{}", "pollInterval: 1h");
  ASSERT_TRUE(raises("main", "PVCAutoScaleCollectUsage"));
  for (const std::string name : {"first", "second"}) {
    claim(name);
    disks.use(name, 10);
    run(pod(name, {name}), disks.ip());
    ASSERT_TRUE(reaches(name, "OK"));
    if (name == "first") cluster.remove(path("pods", name));
  }
  EXPECT_EQ(status()["volumeCount"], Json(1));
  EXPECT_EQ(host->metric("davit_pvcscaling_state", {{"persistentvolumeclaim", "first"}}), std::nullopt);
}

using Passes = ScalingTest;

TEST_F(Passes, AreNotStartedByTheirOwnStatusAndReadNothingFromTheApiServer) {
  inspector();
  claim("data");
  disks.behave([](Exchange& exchange) {
    exchange.reply(200, concat(R"([{"pvc_name":"data","all_bytes":100,"free_bytes":)",
                               99 - exchange.request().number % 50, "}]"));
  });
  run(pod("app", {"data"}), disks.ip());
  ASSERT_TRUE(reaches("data", "OK"));

  const auto reconciles = [&] { return host->metric("controller_runtime_reconcile_total").value_or(0); };
  const double before = reconciles();
  const Time began = now();
  ASSERT_TRUE(disks.three_passes());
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
