// When a claim grows, and when it is left alone. The tests play the sidecar and the storage driver.

#include "fixture.hpp"
#include "support/faulty_http_proxy.hpp"

#include <davit/time.hpp>

#include <array>

namespace davit::test {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;
using testing::Optional;

using Scaling = ScalingTest;

std::string message_of(const Json& volume) {
  return std::string(volume["message"].as_string());
}

TEST_F(Scaling, StartsExactlyAtTheThresholdAndIsRecordedTwice) {
  inspector("main", "usedInodesPercentage: 80");
  const std::map<std::string, std::string> grown{
      {"at", "{all_bytes: 1000, free_bytes: 205}"},
      {"full", "{all_bytes: 1000}"},
      {"reserve", "{all_bytes: 1000, free_bytes: 50, available_bytes: 0}"},
      {"inodes", "{all_bytes: 100, free_bytes: 99, all_inodes: 100, free_inodes: 10}"}};
  const std::map<std::string, std::string> left{
      {"below", "{all_bytes: 1000, free_bytes: 206}"},
      {"half-inodes", "{all_bytes: 100, free_bytes: 99, all_inodes: 100}"},
      {"no-inodes", "{all_bytes: 100, free_bytes: 99, all_inodes: 0, free_inodes: 0}"}};
  std::vector<std::string> names;
  for (const auto* group : {&grown, &left}) {
    for (const auto& [name, entry] : *group) {
      claim(name, name == "reserve" ? "used-space-percentage: '98'" : "{}");
      disks.report(name, entry);
      names.push_back(name);
    }
  }
  run(pod("app", names), disks.ip());
  for (const auto& [name, entry] : grown) EXPECT_TRUE(grows_to(name, "120Gi")) << name;
  ASSERT_TRUE(disks.three_passes());
  for (const auto& [name, entry] : grown) EXPECT_EQ(writes_to(name), 1U) << name;
  for (const auto& [name, entry] : left)
    EXPECT_TRUE(writes_to(name) == 0 && volume(name)["state"] == "OK") << name;

  const Json metadata = cluster.get(path("persistentvolumeclaims", "at"))["metadata"];
  Json record = Json::parse(metadata["annotations"][key_of("last-resize")].as_string());
  EXPECT_EQ(record.erase("filesystemBytes"), Json(1000));
  EXPECT_THAT(record, includes({{"claimUID", metadata["uid"]}, {"requestedSize", "120Gi"}}));
  EXPECT_EQ(status()["pvcScalingStatus"][ns + "/at"], record);
  EXPECT_EQ(events("at", "ResizeRequested"), 1);
  EXPECT_EQ(events("main", "ResizeRequested"), 4);
  EXPECT_THAT(
      status(),
      includes(yaml(R"({volumeCount: 7, observedGeneration: 1, conditions: [{type: Ready, status: "True"},
    {type: UsageAvailable, status: "True"}, {type: Resizing, status: "True"}, {type: Degraded, status: "False"}]})")));
  EXPECT_THAT(host->metric("davit_pvcscaling_used_ratio", {{"persistentvolumeclaim", "at"}}),
              Optional(testing::DoubleEq(0.795)));
  EXPECT_EQ(host->metric("davit_pvcscaling_resizes_total", {{"result", "requested"}}), 4);
  EXPECT_EQ(host->metric("davit_pvcscaling_resizes_total", {{"persistentvolumeclaim", "below"}}), 0);
}

TEST_F(Scaling, TakesEachValueFromTheClaimThenThePodThenTheInspectorUnderTheHardMaximum) {
  inspector("main", "{increaseQuantity: 10%, hardMaxSize: 130Gi, maxSize: 125Gi}");
  const Json cases = yaml(R"(
    own: [{increase-quantity: 5Gi}, 105Gi]
    pods: [{}, 120Gi]
    odd: [{increase-quantity: "1"}, "107374182401"]
    cut: [{increase-quantity: 50%}, 125Gi]
    hard: [{increase-quantity: 50%, max-size: "0"}, 130Gi]
    least: [{min-increase: 22Gi, cooldown: 1d}, 122Gi])");
  std::vector<std::string> names;
  for (const auto& [name, given] : cases.members()) {
    claim(name, given.item(0).dump());
    disks.use(name, 90);
    names.push_back(name);
  }
  run(pod("app", names, "increase-quantity: 20%"), disks.ip());
  for (const auto& [name, given] : cases.members())
    EXPECT_TRUE(grows_to(name, given.item(1).as_string())) << name;
  EXPECT_TRUE(raises("least", "InvalidAnnotation"));
}

TEST_F(Scaling, LeavesAClaimAloneAndSaysWhyWhileOthersGrow) {
  inspector("main", "resizeTimeout: 2s");
  inspector("sloppy", "cooldown: 1d");
  const std::map<std::string, std::string> states{
      {"by-hand", "Resizing"}, {"capped", "AtMaxSize"},   {"pending", "NotBound"},
      {"missing", "NotBound"}, {"lots", "InvalidConfig"}, {"failed", "ResizeFailed"},
      {"rehearsed", "DryRun"}, {"ignored", "Ignored"},    {"ten", "InvalidConfig"}};
  for (const std::string_view name : {"fine", "by-hand", "pending", "failed", "theirs"}) claim(name);
  claim("capped", "max-size: 20G", "80Gi");
  claim("lots", "max-size: lots");
  claim("ten", "increase-quantity: ten");
  claim("rehearsed", "dry-run: 'true'");
  claim("ignored", "ignore: 'true'");
  cluster.patch(path("persistentvolumeclaims", "by-hand"),
                yaml("spec: {resources: {requests: {storage: 500Gi}}}"));
  set_claim_status("pending", "{phase: Pending, capacity: null}");
  set_claim_status("failed", "allocatedResourceStatuses: {storage: ControllerResizeInfeasible}");
  std::vector<std::string> names{"fine"};
  for (const auto& [name, state] : states) names.push_back(name);
  for (const std::string& name : names) disks.use(name, 95);
  Disks others;
  others.use("theirs", 95);
  run(pod("app", names), disks.ip());
  run(pod("other", {"theirs"}, "operator-name: sloppy"), others.ip());

  EXPECT_TRUE(grows_to("fine", "120Gi"));
  EXPECT_TRUE(raises("fine", "ResizeStalled"));
  ASSERT_TRUE(disks.three_passes());
  for (const auto& [name, state] : states) {
    EXPECT_EQ(volume(name)["state"], state) << name;
    EXPECT_EQ(writes_to(name), 0U) << name;
  }
  EXPECT_EQ(writes_to("fine"), 1U);
  EXPECT_THAT(message_of(volume("lots")), HasSubstr("max-size is \"lots\""));
  EXPECT_EQ(volume("rehearsed")["recommendedSize"], "120Gi");
  EXPECT_EQ(status()["pvcScalingStatus"].size(), 1U);
  EXPECT_EQ(status()["conditions"].item(3)["status"], "True");
  for (const auto& [name, reason] : {std::pair("capped", "AtMaxSize"),
                                     {"main", "AtMaxSize"},
                                     {"lots", "InvalidConfig"},
                                     {"failed", "ResizeFailed"},
                                     {"rehearsed", "ResizeRecommended"},
                                     {"main", "PVCAutoScaleResize"}}) {
    EXPECT_EQ(events(name, reason), 1) << reason << " on " << name;
  }
  EXPECT_TRUE(reaches("theirs", "InvalidConfig", "sloppy"));
  EXPECT_EQ(status("sloppy")["conditions"].item(0)["reason"], "InvalidSpec");
  EXPECT_EQ(writes_to("theirs"), 0U);
}

TEST_F(Scaling, WaitsForTheFilesystemToGrowBeforeItGrowsAgain) {
  inspector();
  full_claims({{"data", ""}});
  ASSERT_TRUE(grows_to("data", "120Gi"));
  set_claim_status("data", "capacity: {storage: 120Gi}");
  EXPECT_TRUE(reaches("data", "FilesystemNotGrown"));
  ASSERT_TRUE(disks.three_passes());
  EXPECT_EQ(writes_to("data"), 1U);
  EXPECT_EQ(events("data", "ResizeCompleted"), 1);
  disks.use("data", 90, 120 * gi);
  EXPECT_TRUE(grows_to("data", "144Gi"));
}

TEST_F(Scaling, KeepsItsCooldownThroughACrashBeforeTheStatusIsWritten) {
  FaultyHttpProxy relay(cluster);
  relay.swallow([](const Received& request) {
    return request.path.ends_with("/status") && request.body.find("pvcScalingStatus") != std::string::npos;
  });
  start({{"server", relay.url()}});
  inspector("main", "cooldown: 6h");
  full_claims({{"data", ""}});
  ASSERT_TRUE(grows_to("data", "120Gi"));
  host->stop(SIGKILL);
  ASSERT_EQ(status()["pvcScalingStatus"], Json());

  set_claim_status("data", "capacity: {storage: 120Gi}");
  disks.use("data", 90, 120 * gi);
  start();
  ASSERT_TRUE(reaches("data", "Cooldown"));
  ASSERT_TRUE(disks.three_passes());
  EXPECT_EQ(writes_to("data"), 0U);
  const Time requested = parse_time(status()["pvcScalingStatus"][ns + "/data"]["requestedAt"].as_string());
  EXPECT_EQ(volume("data")["nextResizeAt"], format_time(requested + 6h));
}

TEST_F(Scaling, HonoursAnEntryOfTheOriginalOperatorUnlessTheClaimIsYounger) {
  inspector("main", "cooldown: 6h");
  for (const std::string_view name : {"older", "younger"}) claim(name);
  // A claim's creation time cannot be set, so the entries are dated around it.
  const Time created = parse_time(
      cluster.get(path("persistentvolumeclaims", "older"))["metadata"]["creationTimestamp"].as_string());
  const auto entry = [](Time at) {
    return Json{{"requestedAt", format_time(at)}, {"requestedSize", "100Gi"}};
  };
  const Json entries{{ns + "/older", entry(created)},
                     {ns + "/younger", entry(created - 1h)},
                     {ns + "/gone", entry(created)}};
  host.reset();
  cluster.patch(path("poddiskinspectors", "main/status"), {{"status", {{"pvcScalingStatus", entries}}}});
  start();
  for (const std::string_view name : {"older", "younger"}) disks.use(name, 90);
  run(pod("app", {"older", "younger"}), disks.ip());

  EXPECT_TRUE(grows_to("younger", "120Gi"));
  EXPECT_TRUE(reaches("older", "Cooldown"));
  EXPECT_EQ(volume("older")["nextResizeAt"], format_time(created + 6h));
  EXPECT_THAT(status()["pvcScalingStatus"],
              includes({{ns + "/older", entry(created)}, {ns + "/gone", nullptr}}));
}

TEST_F(Scaling, ForgetsADeletedClaimAndGrowsItsSuccessorAtOnce) {
  inspector("main", "cooldown: 6h");
  full_claims({{"data", ""}});
  ASSERT_TRUE(eventually([&] { return status()["pvcScalingStatus"].size(); }, 1U));
  const Json copied = cluster.patch(path("persistentvolumeclaims", "data"),
                                    yaml("metadata: {finalizers: null}"))["metadata"]["annotations"];
  cluster.remove(path("persistentvolumeclaims", "data"));
  EXPECT_TRUE(reaches("data", "NotBound"));
  EXPECT_EQ(status()["pvcScalingStatus"], Json());
  EXPECT_THAT(host->fetch("/metrics").body, testing::Not(HasSubstr("persistentvolumeclaim=")));

  claim("data", "{}", "100Gi", Json{{"metadata", {{"annotations", copied}}}}.dump());
  EXPECT_TRUE(grows_to("data", "120Gi"));
}

TEST_F(Scaling, ASharedClaimGrowsOnceByTheOldestPodAndInspector) {
  inspector("a-older");
  inspector("b-younger", "increaseQuantity: 90%");
  claim("shared");
  std::array<Disks, 3> sidecars;
  for (Disks& one : sidecars) one.use("shared", 10);
  run(pod("a", {"shared"}, "{operator-name: a-older, increase-quantity: 1Gi}"), sidecars[0].ip());
  run(pod("b", {"shared"}, "{operator-name: a-older, increase-quantity: 2Gi}"), sidecars[1].ip());
  run(pod("c", {"shared"}, "operator-name: b-younger"), sidecars[2].ip());
  for (Disks& one : sidecars) one.use("shared", 90);

  EXPECT_TRUE(grows_to("shared", "101Gi"));
  EXPECT_TRUE(reaches("shared", "Conflict", "b-younger"));
  ASSERT_TRUE(sidecars[1].three_passes());
  EXPECT_EQ(writes_to("shared"), 1U);
}

TEST_F(Scaling, GoesAheadOnceTheClassAllowsItAndTheQuotaIsRaised) {
  const std::string storage_class = "/apis/storage.k8s.io/v1/storageclasses/" + ns;
  const auto limit_to = [&](std::string_view size) {
    const Json hard{{"requests.storage", size}};
    cluster.apply({{"apiVersion", "v1"},
                   {"kind", "ResourceQuota"},
                   {"metadata", {{"name", "q"}}},
                   {"spec", {{"hard", hard}}}},
                  ns);
    cluster.patch(path("resourcequotas", "q/status"),
                  {{"status", {{"hard", hard}, {"used", {{"requests.storage", "100Gi"}}}}}});
  };
  cluster.patch(storage_class, yaml("allowVolumeExpansion: false"));
  inspector("main", "cooldown: 6h");
  full_claims({{"data", ""}});
  limit_to("110Gi");
  EXPECT_TRUE(reaches("data", "NotExpandable"));
  ASSERT_TRUE(disks.three_passes());

  cluster.patch(storage_class, yaml("allowVolumeExpansion: true"));
  EXPECT_TRUE(eventually([&] { return message_of(volume("data")); }, HasSubstr("exceeded quota")));
  EXPECT_THAT(volume("data"), includes(yaml("{state: Rejected, nextResizeAt: null}")));
  EXPECT_EQ(writes_to("data"), 0U);
  limit_to("1Ti");
  EXPECT_TRUE(grows_to("data", "120Gi"));
  EXPECT_TRUE(raises("data", "Rejected"));
}

TEST_F(Scaling, NeverLowersARequestThatWasRaisedUnseen) {
  FaultyHttpProxy relay(cluster);
  start({{"server", relay.url()}});
  inspector();
  claim("data");
  disks.use("data", 10);
  run(pod("app", {"data"}), disks.ip());
  ASSERT_TRUE(reaches("data", "OK"));

  relay.hold_watches(true);
  cluster.patch(path("persistentvolumeclaims", "data"),
                yaml("spec: {resources: {requests: {storage: 500Gi}}}"));
  disks.use("data", 90);
  EXPECT_TRUE(reaches("data", "Resizing"));
  EXPECT_TRUE(grows_to("data", "500Gi"));
  host.reset();
}

TEST_F(Scaling, ActsOnlyAfterEnoughPassesInARow) {
  inspector("main", "consecutiveSamples: 3");
  claim("data");
  disks.behave([this](Exchange& exchange) {
    const std::size_t pass = exchange.request().number + 1;
    EXPECT_EQ(cluster.get(path("persistentvolumeclaims", "data"))["spec"]["resources"]["requests"]["storage"],
              pass <= 6 ? "100Gi" : "120Gi");
    exchange.reply(200,
                   concat(R"([{"pvc_name":"data","all_bytes":100,"free_bytes":)", pass == 3 ? 30 : 10, "}]"));
  });
  run(pod("app", {"data"}), disks.ip());
  EXPECT_TRUE(eventually([&] { return disks.reads(); }, testing::Ge(7U)));
  EXPECT_TRUE(grows_to("data", "120Gi"));
}

TEST_F(Scaling, TheForecastGrowsAVolumeBelowItsThresholdAndByMore) {
  inspector("main", "{cooldown: 6h, forecast: {window: 15s, leadTime: 30m}}");
  for (const std::string_view name : {"filling", "flat"}) claim(name);
  disks.behave([began = now()](Exchange& exchange) {
    // 40 GiB in 20 minutes.
    const std::int64_t written = (now() - began) / 1ms * (40 * gi / 1'200'000);
    const auto entry = [](std::string_view name, std::int64_t free) {
      return Json{{"pvc_name", name}, {"all_bytes", 100 * gi}, {"free_bytes", free}};
    };
    exchange.reply(200, Json::array({entry("filling", 40 * gi - written), entry("flat", 40 * gi)}).dump());
  });
  run(pod("app", {"filling", "flat"}), disks.ip());
  EXPECT_TRUE(grows_to("filling", "200Gi"));
  EXPECT_GE(disks.reads(), 5U);
  EXPECT_TRUE(raises("filling", "WillFillDuringCooldown"));
  EXPECT_THAT(host->metric("davit_pvcscaling_seconds_until_full"), Optional(testing::DoubleNear(1200, 400)));
  EXPECT_EQ(writes_to("flat"), 0U);
}

}  // namespace
}  // namespace davit::test
