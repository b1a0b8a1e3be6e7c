#include "pvcscaling/resize/decision.hpp"
#include "pvcscaling/resize/event_throttle.hpp"
#include "pvcscaling/resize/sizing.hpp"
#include "pvcscaling/resize/status.hpp"
#include "pvcscaling/webhook/injection.hpp"
#include "support/random.hpp"

#include <davit/patch.hpp>
#include <davit/testing/checks.hpp>

#include <limits>

namespace pvcscaling {
namespace {

using davit::concat;
using davit::test::includes;
using davit::test::yaml;
using testing::HasSubstr;
using testing::SizeIs;
using namespace std::chrono_literals;

constexpr Bytes gi = Bytes{1} << 30;
constexpr davit::Time noon{std::chrono::sys_days(std::chrono::year(2030) / 1 / 1) + 12h};

Json inspector(std::string_view changes = "{}") {
  const Json scaling =
      davit::apply_merge_patch(yaml("{usedSpacePercentage: 80, increaseQuantity: 20%}"), yaml(changes));
  return {{"spec", {{"sidecarImage", "image"}, {"pvcScaling", scaling}}}};
}

Json annotated(std::string_view annotations) {
  const Json given = yaml(annotations);
  Json object;
  for (const auto& [name, value] : given.members())
    object.edit("metadata").edit("annotations").set(annotation_key(name), value);
  return object;
}

Policy policy(std::string_view changes = "{}") {
  return resolve_policy(inspector(changes), {}, {});
}

VolumeStats stats_with_used(Bytes amount, davit::Time time = noon, Bytes total = 100 * gi) {
  return {{total, total - amount}, std::nullopt, time};
}

Bytes any_size(davit::test::Random& random) {
  return std::max<Bytes>(1, random.integer() & std::numeric_limits<Bytes>::max());
}

TEST(Usage, RoundsToTheNearestWithHalvesUp) {
  EXPECT_EQ((Usage{1000, 205}.percent()), 80);
  EXPECT_EQ((Usage{1000, 206}.percent()), 79);
  EXPECT_EQ((Usage{1000, 15}.percent()), 99);
  EXPECT_EQ((Usage{std::numeric_limits<Bytes>::max(), 0}.percent()), 100);
}

TEST(Sizing, GivesExactTargets) {
  const Json examples = yaml(R"(
    - [100Gi, {increaseQuantity: 20%}, 120Gi]
    - [100Gi, {increaseQuantity: 20Gi, maxSize: 0}, 120Gi]
    - [10Gi, {increaseQuantity: 15%}, 11776Mi]
    - [1Gi, {increaseQuantity: 20%}, "1288490189"]
    - [3Gi, {increaseQuantity: 33%}, "4284229878"]
    - [100G, {increaseQuantity: 20%}, 120G]
    - [100G, {increaseQuantity: 10Gi}, "110737418240"]
    - [100Gi, {increaseQuantity: "1"}, "107374182401"]
    - [16Ti, {increaseQuantity: 150%}, 40Ti]
    - [100Gi, {increaseQuantity: 30%, maxSize: 120Gi}, 120Gi]
    - [1Gi, {increaseQuantity: 10%, minIncrease: 1Gi}, 2Gi]
    - [1000Gi, {increaseQuantity: 20%, minIncrease: 60Gi, maxIncrease: 50Gi}, 1050Gi]
    - [10Gi, {increaseQuantity: 15%, roundUpTo: 1Gi}, 12Gi]
    - [10Gi, {increaseQuantity: 15%, roundUpTo: 1Gi, maxSize: 11800Mi}, 11800Mi])");
  for (const Json& example : examples.items()) {
    const Bytes target = next_size(policy(example.item(1).dump()), parse_size(example.item(0)));
    EXPECT_EQ(target, parse_size(example.item(2))) << example.dump();
    EXPECT_EQ(parse_size(format_size(target)), target);
  }
}

TEST(Sizing, NeverShrinksExceedsTheMaximumOrOverflows) {
  davit::test::Random random;
  const auto sometimes = [&] { return random.below(2) == 0 ? 0 : any_size(random); };
  int sized = 0;
  for (int i = 0; i < 20'000; ++i) {
    Policy p{.space_threshold = 1 + static_cast<Bytes>(random.below(120)),
             .min_increase = sometimes(),
             .max_increase = sometimes(),
             .round_up_to = sometimes(),
             .max_size = sometimes(),
             .cooldown = Duration(sometimes() / 1000),
             .forecast = ForecastOptions()};
    (random.below(2) == 0 ? p.increase : p.increase_percent) = any_size(random);
    const Bytes capacity = any_size(random);
    if (p.max_size > 0 && capacity >= p.max_size) continue;
    const Bytes need =
        forecast_size(p, {capacity, any_size(random) % capacity}, static_cast<double>(sometimes()));
    try {
      const Bytes target = next_size(p, capacity, need);
      ASSERT_GT(target, capacity);
      ASSERT_TRUE(p.max_size == 0 || target <= p.max_size);
      ASSERT_TRUE(p.max_increase == 0 || p.round_up_to > 0 || target - capacity <= p.max_increase);
      ASSERT_TRUE(p.round_up_to == 0 || target == p.max_size || target % p.round_up_to == 0);
      ASSERT_EQ(parse_size(format_size(target)), target);
      ++sized;
    } catch (const davit::Error& error) {
      const bool overflows = std::string_view(error.what()).find("2^63") != std::string_view::npos;
      ASSERT_TRUE(overflows ? p.max_size == 0 : p.increase == 0) << error.what();
    }
  }
  EXPECT_GT(sized, 5000);
}

TEST(Policy, BlocksResizesOnAMalformedValueAndNamesIt) {
  for (const std::string_view increase :
       {"12.5%", "20GB", "ten", "0%", "-5Gi", "%", "-5%", " 20%", "99999999999999999999%"}) {
    const Policy resolved = policy(concat("increaseQuantity: ", davit::quote(increase)));
    EXPECT_THAT(resolved.error, HasSubstr(concat("increaseQuantity is ", davit::quote(increase))));
    EXPECT_TRUE(resolved.increase_is_invalid);
  }
  for (const std::string_view bad :
       {"max-size: -1Gi", "min-increase: x", "max-increase: '0'", "dry-run: 'yes'", "ignore: '1'"}) {
    EXPECT_THAT(resolve_policy(inspector(), {}, annotated(bad)).error,
                HasSubstr(std::string(bad.substr(0, bad.find(':')))));
  }
  EXPECT_THAT(spec_error(davit::apply_merge_patch(inspector(), yaml("spec: {pollInterval: 10ms}"))),
              HasSubstr("pollInterval"));
}

TEST(Policy, IgnoresAnInvalidThresholdOrCooldownAnnotationAndOverriddenValues) {
  const Policy resolved =
      resolve_policy(inspector("{cooldown: 1h, maxSize: lots}"),
                     annotated("{used-space-percentage: '70', cooldown: 1d, ignore: 'true'}"),
                     annotated("{used-space-percentage: '0', cooldown: '', max-size: 1Ti}"));
  EXPECT_EQ(resolved.error, "");
  EXPECT_EQ(resolved.space_threshold, 70);
  EXPECT_EQ(resolved.cooldown, 1h);
  EXPECT_FALSE(resolved.ignored);
  EXPECT_THAT(resolved.ignored_annotations, SizeIs(2));
}

TEST(Policy, NamesEachLimitThatAnAnnotationLifts) {
  const Json limited = inspector("{maxSize: 1Ti, maxIncrease: 1Gi, cooldown: 6h}");
  for (const std::string_view loose :
       {"max-size: 2Ti", "max-size: '0'", "max-increase: 2Gi", "cooldown: 0s"}) {
    EXPECT_THAT(lifted_limits(limited, annotated(loose), {}),
                testing::ElementsAre(HasSubstr(concat(loose.substr(0, loose.find(':')), " of Pod"))));
    EXPECT_THAT(lifted_limits(inspector(), annotated(loose), {}), SizeIs(0));
  }
  EXPECT_THAT(lifted_limits(limited, annotated("{max-size: 1Ti, max-increase: 1Mi, cooldown: 7h}"), {}),
              SizeIs(0));
  EXPECT_THAT(lifted_limits(limited, annotated("max-size: 2Ti"), annotated("max-size: 1Gi")), SizeIs(0));
  EXPECT_THAT(lifted_limits(limited, {}, annotated("{max-size: 2Ti, cooldown: 1h}")),
              testing::ElementsAre(HasSubstr("max-size of the PVC")));
  EXPECT_THAT(lifted_limits(inspector("hardMaxSize: 1Ti"), annotated("max-size: '0'"), {}), SizeIs(0));
}

TEST(VolumeStatsParsing, RejectsAResponseWithTooManyValuesBeforeParsing) {
  const auto zeros = [](std::size_t count) { return Json::array(Json::Array(count, Json(0))).dump(); };
  EXPECT_THAT(parse_sidecar_response(zeros(max_sidecar_values), noon), SizeIs(1));
  EXPECT_THAT(davit::test::refusal([&] { parse_sidecar_response(zeros(max_sidecar_values + 1), noon); }),
              HasSubstr("more than 32768 JSON values"));
  EXPECT_THAT(davit::test::refusal([&] {
                parse_kubelet_summary(concat(R"({"pods":)", zeros(max_kubelet_values), "}"), noon);
              }),
              HasSubstr("more than 262144 JSON values"));
}

TEST(VolumeStatsParsing, NeverReturnsImpossibleStatsForACorruptResponse) {
  const std::string reply =
      R"([{"pvc_name":"a","all_bytes":1000,"free_bytes":200,"available_bytes":100,"all_inodes":9,"free_inodes":3}])";
  davit::test::Random random;
  int accepted = 0;
  for (int i = 0; i < 3000; ++i) {
    try {
      for (const auto& [name, scrape] : parse_sidecar_response(random.damage(reply), noon)) {
        ASSERT_NE(scrape.stats.has_value(), !scrape.failure.empty());
        if (!scrape.stats) continue;
        ASSERT_TRUE(scrape.stats->space.percent() >= 0 && scrape.stats->space.percent() <= 100);
        ++accepted;
      }
    } catch (const davit::Error& error) {
      ASSERT_EQ(error.code(), davit::Code::Invalid);
    }
  }
  EXPECT_GT(accepted, 100);
}

TEST(VolumeStatsParsing, RequiresKubeletStatsToBeCompleteAndRecent) {
  const auto results = parse_kubelet_summary(yaml(R"(pods: [{volume: [
    {pvcRef: {namespace: a, name: good}, capacityBytes: 10, availableBytes: 0, time: "2030-01-01T11:55:00Z"},
    {pvcRef: {namespace: a, name: old}, capacityBytes: 10, availableBytes: 0, time: "2030-01-01T11:54:59Z"},
    {pvcRef: {namespace: a, name: part}, capacityBytes: 10, time: "2030-01-01T12:00:00Z"},
    {name: token}]}])")
                                                 .dump(),
                                             noon);
  EXPECT_THAT(results, SizeIs(3));
  EXPECT_TRUE(results.at({"a", "good"}).stats);
  EXPECT_FALSE(results.at({"a", "old"}).stats);
  EXPECT_FALSE(results.at({"a", "part"}).stats);
}

TEST(VolumeStatsParsing, KeepsTheLargestTotalAndThenTheHighestUsageOfASharedPvc) {
  ScrapeResult scrape;
  for (const VolumeStats& one : {stats_with_used(99, noon, 100), stats_with_used(10, noon, 120),
                                 stats_with_used(20, noon, 120), stats_with_used(15, noon, 120)})
    scrape.merge({one});
  EXPECT_EQ(scrape.stats->space.used(), 20);
}

TEST(UsageHistory, CountsRepeatedStatsOnceAndDetectsStatsFromBeforeAResize) {
  UsageHistory history;
  EXPECT_EQ(history.add(stats_with_used(90 * gi), policy()).triggered_samples, 1);
  EXPECT_EQ(history.add(stats_with_used(90 * gi), policy()).triggered_samples, 1);
  EXPECT_EQ(history.add(stats_with_used(90 * gi, noon + 1min), policy()).triggered_samples, 2);
  history.add(std::nullopt, policy());
  EXPECT_EQ(history.add(stats_with_used(90 * gi, noon + 2min), policy()).triggered_samples, 1);

  history.observe_capacity(100 * gi, noon);
  EXPECT_FALSE(history.predates_capacity(stats_with_used(0, noon - 1min)));
  history.observe_capacity(120 * gi, noon);
  EXPECT_TRUE(history.predates_capacity(stats_with_used(0, noon - 1s)));
  EXPECT_FALSE(history.predates_capacity(stats_with_used(0, noon)));
}

class Decide : public testing::Test {
 protected:
  // Samples every five minutes, ending at noon.
  Decision after(int samples, Bytes last, Bytes per_hour, std::optional<ResizeRecord> last_resize = {}) {
    UsageHistory history;
    ScrapeResult scrape;
    Trend trend;
    for (int ago = samples - 1; ago >= 0; --ago) {
      scrape.stats = stats_with_used(last - per_hour * ago / 12, noon - ago * 5min);
      trend = history.add(scrape.stats, current_policy);
    }
    return decide({pvc, storage_class, current_policy, "", scrape, trend, last_resize, noon});
  }

  std::string_view state_with(std::string_view changes) {
    pvc = davit::apply_merge_patch(pvc, yaml(changes));
    return name_of(after(1, 90 * gi, 0).state);
  }

  Policy current_policy = policy("{cooldown: 6h, forecast: {}}");
  Json storage_class = yaml("allowVolumeExpansion: true");
  Json pvc = yaml(R"({spec: {storageClassName: s, resources: {requests: {storage: 100Gi}}},
                        status: {phase: Bound, capacity: {storage: 100Gi}}})");
};

TEST_F(Decide, TheForecastSizesForTheCooldownButAtMostDoubles) {
  EXPECT_NEAR(static_cast<double>(after(12, 80 * gi, 10 * gi).target >> 20), 185600, 1);
  EXPECT_EQ(after(12, 80 * gi, 0).target, 120 * gi);
  EXPECT_EQ(after(4, 80 * gi, 10 * gi).target, 120 * gi);
  EXPECT_EQ(after(12, 80 * gi, 60 * gi).target, 200 * gi);
  current_policy.max_increase = 300 * gi;
  EXPECT_EQ(after(12, 80 * gi, 60 * gi).target, 400 * gi);
}

TEST_F(Decide, TheForecastTriggersEarlyButNeverCutsACooldownShort) {
  EXPECT_EQ(after(5, 60 * gi, 120 * gi).state, State::Grow);
  EXPECT_EQ(after(5, 60 * gi, 60 * gi).state, State::Ok);
  const Decision waiting = after(5, 60 * gi, 120 * gi, ResizeRecord{noon - 1h, 100 * gi});
  EXPECT_EQ(waiting.state, State::Cooldown);
  EXPECT_EQ(waiting.next_resize_at, noon + 5h);
  EXPECT_TRUE(waiting.fills_during_cooldown);
  EXPECT_EQ(after(5, 60 * gi, 120 * gi, ResizeRecord{noon - 6h, 100 * gi}).state, State::Grow);
}

TEST_F(Decide, ReportsTheBlockingStateWithTheHighestPrecedence) {
  EXPECT_EQ(state_with("{}"), "Grow");
  EXPECT_EQ(state_with("status: {conditions: [{type: ModifyingVolume, status: 'True'}]}"), "Resizing");
  EXPECT_EQ(state_with("status: {conditions: [{type: NodeResizeError, status: 'True'}]}"), "ResizeFailed");
  EXPECT_EQ(state_with("spec: {volumeMode: Block}"), "NotExpandable");
  EXPECT_EQ(state_with("metadata: {deletionTimestamp: '2030-01-01T00:00:00Z'}"), "NotBound");
  EXPECT_EQ(state_with("status: {capacity: {storage: 7Ei}}"), "InvalidConfig");
  current_policy.ignored = true;
  EXPECT_EQ(state_with("{}"), "Ignored");
}

TEST(ResizeRecords, SurviveARestoreButAreIgnoredIfMalformedOrOfAnotherPvc) {
  Json pvc =
      with_resize(yaml("metadata: {uid: u, creationTimestamp: '2030-01-01T00:00:00Z'}"), {noon, gi, 7});
  EXPECT_THAT(record_from_annotation(pvc), testing::Optional(testing::FieldsAre(noon, gi, 7)));
  EXPECT_THAT(latest_record(yaml("{requestedAt: '2030-01-01T13:00:00Z', requestedSize: 2Gi}"), pvc),
              testing::Optional(testing::FieldsAre(noon + 1h, 2 * gi, 7)));
  EXPECT_FALSE(record_from_status(yaml("{requestedAt: '2029-12-31T23:59:59Z', requestedSize: 2Gi}"), pvc));
  EXPECT_FALSE(record_from_status(
      yaml("{requestedAt: '2030-01-01T13:00:00Z', requestedSize: 2Gi, claimUID: other}"), pvc));
  EXPECT_FALSE(record_from_annotation(davit::apply_merge_patch(pvc, annotated("last-resize: '{'"))));
  pvc.edit("metadata").set("uid", "other");
  EXPECT_TRUE(record_from_annotation(pvc));
  EXPECT_TRUE(record_from_annotation(
      davit::apply_merge_patch(pvc, yaml("spec: {resources: {requests: {storage: 2Gi}}}"))));
  EXPECT_FALSE(record_from_annotation(
      davit::apply_merge_patch(pvc, yaml("spec: {resources: {requests: {storage: 1Mi}}}"))));
}

TEST(Status, ListsAtMostTwoHundredVolumesWithThoseNotOkFirst) {
  std::vector<VolumeStatus> volumes(300, VolumeStatus{.pvc = {"a", "fine"}, .decision = {State::Ok}});
  volumes.back() = {.pvc = {"z", "full"}, .decision = {State::AtMaxSize, "why"}};
  const Json status = inspector_status(inspector(), volumes, {}, noon);
  EXPECT_THAT(status["volumes"].items(), SizeIs(200));
  EXPECT_EQ(status["volumes"].item(0)["claim"], "z/full");
  EXPECT_THAT(status, includes(yaml(R"({volumeCount: 300, conditions: [{type: Ready, status: "True"}, {}, {},
                                        {type: Degraded, reason: AtMaxSize, message: "z/full: why"}]})")));
}

TEST(EventThrottle, AllowsAnEventWhenItsCauseBeginsAndThenHourly) {
  EventThrottle event_throttle;
  for (const auto& [time, due] :
       {std::pair(noon, true), {noon + 59min, false}, {noon + 60min, true}, {noon + 61min, false}}) {
    EXPECT_EQ(event_throttle.is_due("a", time), due);
    event_throttle.end_poll();
  }
  event_throttle.end_poll();
  EXPECT_TRUE(event_throttle.is_due("a", noon + 62min));
}

TEST(Injection, OnlyAddsFieldsAndHonoursTheInspectorsSidecarOptions) {
  const Json pod = yaml(R"(
    spec:
      future: 1
      securityContext: {runAsUser: 7}
      initContainers: [{name: i}]
      containers: [{name: c}]
      volumes:
        - {name: v, persistentVolumeClaim: {claimName: a}}
        - {name: w, persistentVolumeClaim: {claimName: '$(X)'}})");
  const auto mounts = pvc_mounts(pod, [](std::string_view) { return false; });
  const auto patch_with = [&](std::string_view sidecar) {
    Json edited = pod;
    inject(edited, davit::apply_merge_patch(inspector(), yaml(concat("spec: {sidecar: ", sidecar, "}"))),
           mounts);
    return davit::json_diff(pod, edited);
  };
  EXPECT_THAT(patch_with("{mode: Native}"), includes(yaml(R"([{op: add, path: /spec/initContainers/0,
    value: {command: [/manager, healthcheck, --pvcs, a], securityContext: {runAsUser: null}}}])")));
  EXPECT_THAT(patch_with("{readinessProbe: true, resources: {}, securityContext: {runAsUser: 1}}"),
              includes(yaml(R"([{op: add, path: /spec/containers/1, value: {resources: {requests: null},
                securityContext: {runAsUser: 1, runAsNonRoot: null}, readinessProbe: {httpGet: {path: /disk, port: 1251}}}}])")));
}

}  // namespace
}  // namespace pvcscaling
