#include "pvcscaling/resize/decision.hpp"
#include "pvcscaling/resize/reminders.hpp"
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

Reading used(Bytes amount, davit::Time time = noon, Bytes total = 100 * gi) {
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
    const Bytes target = next_size(policy(example.item(1).dump()), size_of(example.item(0)));
    EXPECT_EQ(target, size_of(example.item(2))) << example.dump();
    EXPECT_EQ(size_of(size_text(target)), target);
  }
}

TEST(Sizing, NeverLowersNeverPassesTheMaximumAndNeverOverflows) {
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
             .forecast = Forecasting()};
    (random.below(2) == 0 ? p.increase : p.increase_percent) = any_size(random);
    const Bytes capacity = any_size(random);
    if (p.max_size > 0 && capacity >= p.max_size) continue;
    const Bytes need =
        forecast_need(p, {capacity, any_size(random) % capacity}, static_cast<double>(sometimes()));
    try {
      const Bytes target = next_size(p, capacity, need);
      ASSERT_GT(target, capacity);
      ASSERT_TRUE(p.max_size == 0 || target <= p.max_size);
      ASSERT_TRUE(p.max_increase == 0 || p.round_up_to > 0 || target - capacity <= p.max_increase);
      ASSERT_TRUE(p.round_up_to == 0 || target == p.max_size || target % p.round_up_to == 0);
      ASSERT_EQ(size_of(size_text(target)), target);
      ++sized;
    } catch (const davit::Error& error) {
      const bool overflows = std::string_view(error.what()).find("2^63") != std::string_view::npos;
      ASSERT_TRUE(overflows ? p.max_size == 0 : p.increase == 0) << error.what();
    }
  }
  EXPECT_GT(sized, 5000);
}

TEST(Policy, HoldsTheClaimOnAMalformedValueAndNamesIt) {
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

TEST(Policy, PassesOverAnUnreadableThresholdOrCooldownAndIgnoresValuesThatLose) {
  const Policy resolved =
      resolve_policy(inspector("{cooldown: 1h, maxSize: lots}"),
                     annotated("{used-space-percentage: '70', cooldown: 1d, ignore: 'true'}"),
                     annotated("{used-space-percentage: '0', cooldown: '', max-size: 1Ti}"));
  EXPECT_EQ(resolved.error, "");
  EXPECT_EQ(resolved.space_threshold, 70);
  EXPECT_EQ(resolved.cooldown, 1h);
  EXPECT_FALSE(resolved.ignored);
  EXPECT_THAT(resolved.passed_over, SizeIs(2));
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

TEST(Readings, AreRefusedUnparsedIfTheyHaveTooManyValues) {
  const auto zeros = [](std::size_t count) { return Json::array(Json::Array(count, Json(0))).dump(); };
  EXPECT_THAT(read_sidecar_reply(zeros(most_sidecar_values), noon), SizeIs(1));
  EXPECT_THAT(davit::test::refusal([&] { read_sidecar_reply(zeros(most_sidecar_values + 1), noon); }),
              HasSubstr("more than 32768 JSON values"));
  EXPECT_THAT(davit::test::refusal([&] {
                read_kubelet_summary(concat(R"({"pods":)", zeros(most_kubelet_values), "}"), noon);
              }),
              HasSubstr("more than 262144 JSON values"));
}

TEST(Readings, NeverYieldImpossibleFiguresWhateverTheReply) {
  const std::string reply =
      R"([{"pvc_name":"a","all_bytes":1000,"free_bytes":200,"available_bytes":100,"all_inodes":9,"free_inodes":3}])";
  davit::test::Random random;
  int readings = 0;
  for (int i = 0; i < 3000; ++i) {
    try {
      for (const auto& [name, finding] : read_sidecar_reply(random.damage(reply), noon)) {
        ASSERT_NE(finding.reading.has_value(), !finding.failure.empty());
        if (!finding.reading) continue;
        ASSERT_TRUE(finding.reading->space.percent() >= 0 && finding.reading->space.percent() <= 100);
        ++readings;
      }
    } catch (const davit::Error& error) {
      ASSERT_EQ(error.code(), davit::Code::Invalid);
    }
  }
  EXPECT_GT(readings, 100);
}

TEST(Readings, OfAKubeletMustBeWholeAndRecent) {
  const auto findings = read_kubelet_summary(yaml(R"(pods: [{volume: [
    {pvcRef: {namespace: a, name: good}, capacityBytes: 10, availableBytes: 0, time: "2030-01-01T11:55:00Z"},
    {pvcRef: {namespace: a, name: old}, capacityBytes: 10, availableBytes: 0, time: "2030-01-01T11:54:59Z"},
    {pvcRef: {namespace: a, name: part}, capacityBytes: 10, time: "2030-01-01T12:00:00Z"},
    {name: token}]}])")
                                                 .dump(),
                                             noon);
  EXPECT_THAT(findings, SizeIs(3));
  EXPECT_TRUE(findings.at({"a", "good"}).reading);
  EXPECT_FALSE(findings.at({"a", "old"}).reading);
  EXPECT_FALSE(findings.at({"a", "part"}).reading);
}

TEST(Readings, OfASharedVolumeTakeTheLargestTotalAndThenTheFullest) {
  Finding finding;
  for (const Reading& one :
       {used(99, noon, 100), used(10, noon, 120), used(20, noon, 120), used(15, noon, 120)})
    finding.merge({one});
  EXPECT_EQ(finding.reading->space.used(), 20);
}

TEST(History, ARepeatedReadingIsNoNewSampleAndOneFromBeforeAResizeIsStale) {
  History history;
  EXPECT_EQ(history.add(used(90 * gi), policy()).streak, 1);
  EXPECT_EQ(history.add(used(90 * gi), policy()).streak, 1);
  EXPECT_EQ(history.add(used(90 * gi, noon + 1min), policy()).streak, 2);
  history.add(std::nullopt, policy());
  EXPECT_EQ(history.add(used(90 * gi, noon + 2min), policy()).streak, 1);

  history.note_capacity(100 * gi, noon);
  EXPECT_FALSE(history.predates_capacity(used(0, noon - 1min)));
  history.note_capacity(120 * gi, noon);
  EXPECT_TRUE(history.predates_capacity(used(0, noon - 1s)));
  EXPECT_FALSE(history.predates_capacity(used(0, noon)));
}

class Deciding : public testing::Test {
 protected:
  // Samples every five minutes, ending at noon.
  Decision after(int samples, Bytes last, Bytes per_hour, std::optional<ResizeRecord> last_resize = {}) {
    History history;
    Finding finding;
    Trend trend;
    for (int ago = samples - 1; ago >= 0; --ago) {
      finding.reading = used(last - per_hour * ago / 12, noon - ago * 5min);
      trend = history.add(finding.reading, rules);
    }
    return decide({claim, storage_class, rules, "", finding, trend, last_resize, noon});
  }

  std::string_view state_with(std::string_view changes) {
    claim = davit::apply_merge_patch(claim, yaml(changes));
    return name_of(after(1, 90 * gi, 0).state);
  }

  Policy rules = policy("{cooldown: 6h, forecast: {}}");
  Json storage_class = yaml("allowVolumeExpansion: true");
  Json claim = yaml(R"({spec: {storageClassName: s, resources: {requests: {storage: 100Gi}}},
                        status: {phase: Bound, capacity: {storage: 100Gi}}})");
};

TEST_F(Deciding, TheForecastSizesForTheCooldownButAtMostDoubles) {
  EXPECT_NEAR(static_cast<double>(after(12, 80 * gi, 10 * gi).target >> 20), 185600, 1);
  EXPECT_EQ(after(12, 80 * gi, 0).target, 120 * gi);
  EXPECT_EQ(after(4, 80 * gi, 10 * gi).target, 120 * gi);
  EXPECT_EQ(after(12, 80 * gi, 60 * gi).target, 200 * gi);
  rules.max_increase = 300 * gi;
  EXPECT_EQ(after(12, 80 * gi, 60 * gi).target, 400 * gi);
}

TEST_F(Deciding, TheForecastTriggersEarlyButNeverCutsACooldownShort) {
  EXPECT_EQ(after(5, 60 * gi, 120 * gi).state, State::Grow);
  EXPECT_EQ(after(5, 60 * gi, 60 * gi).state, State::Ok);
  const Decision waiting = after(5, 60 * gi, 120 * gi, ResizeRecord{noon - 1h, 100 * gi});
  EXPECT_EQ(waiting.state, State::Cooldown);
  EXPECT_EQ(waiting.next_resize_at, noon + 5h);
  EXPECT_TRUE(waiting.fills_during_cooldown);
  EXPECT_EQ(after(5, 60 * gi, 120 * gi, ResizeRecord{noon - 6h, 100 * gi}).state, State::Grow);
}

TEST_F(Deciding, EachReasonToHoldGoesBeforeTheLaterOnes) {
  EXPECT_EQ(state_with("{}"), "Grow");
  EXPECT_EQ(state_with("status: {conditions: [{type: ModifyingVolume, status: 'True'}]}"), "Resizing");
  EXPECT_EQ(state_with("status: {conditions: [{type: NodeResizeError, status: 'True'}]}"), "ResizeFailed");
  EXPECT_EQ(state_with("spec: {volumeMode: Block}"), "NotExpandable");
  EXPECT_EQ(state_with("metadata: {deletionTimestamp: '2030-01-01T00:00:00Z'}"), "NotBound");
  EXPECT_EQ(state_with("status: {capacity: {storage: 7Ei}}"), "InvalidConfig");
  rules.ignored = true;
  EXPECT_EQ(state_with("{}"), "Ignored");
}

TEST(Records, SurviveARestoreButAreIgnoredIfMalformedOrOfAnotherClaim) {
  Json claim = resized(yaml("metadata: {uid: u, creationTimestamp: '2030-01-01T00:00:00Z'}"), {noon, gi, 7});
  EXPECT_THAT(record_on(claim), testing::Optional(testing::FieldsAre(noon, gi, 7)));
  EXPECT_THAT(latest_record(yaml("{requestedAt: '2030-01-01T13:00:00Z', requestedSize: 2Gi}"), claim),
              testing::Optional(testing::FieldsAre(noon + 1h, 2 * gi, 7)));
  EXPECT_FALSE(record_in(yaml("{requestedAt: '2029-12-31T23:59:59Z', requestedSize: 2Gi}"), claim));
  EXPECT_FALSE(
      record_in(yaml("{requestedAt: '2030-01-01T13:00:00Z', requestedSize: 2Gi, claimUID: other}"), claim));
  EXPECT_FALSE(record_on(davit::apply_merge_patch(claim, annotated("last-resize: '{'"))));
  claim.edit("metadata").set("uid", "other");
  EXPECT_TRUE(record_on(claim));
  EXPECT_TRUE(
      record_on(davit::apply_merge_patch(claim, yaml("spec: {resources: {requests: {storage: 2Gi}}}"))));
  EXPECT_FALSE(
      record_on(davit::apply_merge_patch(claim, yaml("spec: {resources: {requests: {storage: 1Mi}}}"))));
}

TEST(Status, ListsAtMostTwoHundredVolumesWithTheTroubledFirst) {
  std::vector<Volume> volumes(300, Volume{.claim = {"a", "fine"}, .decision = {State::Ok}});
  volumes.back() = {.claim = {"z", "full"}, .decision = {State::AtMaxSize, "why"}};
  const Json status = inspector_status(inspector(), volumes, {}, noon);
  EXPECT_THAT(status["volumes"].items(), SizeIs(200));
  EXPECT_EQ(status["volumes"].item(0)["claim"], "z/full");
  EXPECT_THAT(status, includes(yaml(R"({volumeCount: 300, conditions: [{type: Ready, status: "True"}, {}, {},
                                        {type: Degraded, reason: AtMaxSize, message: "z/full: why"}]})")));
}

TEST(Reminders, AreDueWhenACauseBeginsAndThenHourly) {
  Reminders reminders;
  for (const auto& [time, due] :
       {std::pair(noon, true), {noon + 59min, false}, {noon + 60min, true}, {noon + 61min, false}}) {
    EXPECT_EQ(reminders.is_due("a", time), due);
    reminders.end_pass();
  }
  reminders.end_pass();
  EXPECT_TRUE(reminders.is_due("a", noon + 62min));
}

TEST(Injection, OnlyAddsWhereverTheSidecarGoesAndHonoursTheInspectorsChoices) {
  const Json pod = yaml(R"(
    spec:
      future: 1
      securityContext: {runAsUser: 7}
      initContainers: [{name: i}]
      containers: [{name: c}]
      volumes:
        - {name: v, persistentVolumeClaim: {claimName: a}}
        - {name: w, persistentVolumeClaim: {claimName: '$(X)'}})");
  const auto mounts = claim_mounts(pod, [](std::string_view) { return false; });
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
