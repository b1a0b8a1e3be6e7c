#include "sandbox/core/idle_policy.hpp"

#include "objects.hpp"
#include "sandbox/core/expiry.hpp"
#include "support/random.hpp"

#include <davit/metadata.hpp>
#include <davit/text.hpp>

namespace sandbox {
namespace {

using davit::test::includes;
using testing::HasSubstr;
using testing::Optional;
using namespace std::chrono_literals;

constexpr davit::Time last_use = std::chrono::sys_days(std::chrono::year(2030) / 1 / 1) + 12h;

Json changed(Json sandbox, std::string_view changes) {
  return davit::apply_merge_patch(std::move(sandbox), yaml(changes));
}

Json with_annotation(Json object, std::string_view key, std::string_view value) {
  davit::annotate(object, key, value);
  return object;
}

Json not_ready_for(Json sandbox, std::string_view reason) {
  sandbox.edit("status").edit("conditions").edit_items().front().set("status", "False").set("reason", reason);
  return sandbox;
}

// Returns a Sandbox with a period of one minute, which was last used at noon.
Json in_use() {
  return hello(R"(
    metadata:
      creationTimestamp: '2030-01-01T10:00:00Z'
      annotations:
        davit/suspend-after-idle: 1m
        davit/delete-after-suspended: 1h
        davit/last-activity: '2030-01-01T12:00:00Z'
    status:
      conditions:
        - {type: Ready, status: 'True', lastTransitionTime: '2030-01-01T11:00:00Z', observedGeneration: 3})");
}

Json sleeping() {
  return not_ready_for(put_to_sleep(in_use(), last_use + 1min), "SandboxSuspended");
}

Json used_at(Json sandbox, davit::Time time) {
  return with_annotation(std::move(sandbox), "davit/last-activity", davit::format_micro_time(time));
}

TEST(IdlePeriod, IsAbsentMalformedOrAPositiveDuration) {
  const auto parsed = [](std::string_view text) {
    return idle_period(with_annotation(hello(), "davit/suspend-after-idle", text));
  };
  EXPECT_FALSE(idle_period(hello()).value || idle_period(hello()).is_malformed());
  EXPECT_EQ(parsed("1h30m").value, 90min);
  EXPECT_EQ(parsed("1ns").value, 1us);
  for (const char* text : {"", "0", "0s", "-1m", "10", "1d", " 1m", "9999999h"}) {
    EXPECT_EQ(parsed(text).value, std::nullopt) << text;
    EXPECT_THAT(parsed(text).problem, HasSubstr("davit/suspend-after-idle")) << text;
  }
  EXPECT_LT(parsed(std::string(100'000, 'x')).problem.size(), 256U);
}

TEST(IdleAnnotations, NeverSuspendEarlyOrThrowWhateverTheyHold) {
  davit::test::Random random;
  const auto damaged = [&](const std::string& text) {
    return random.below(2) == 0 ? text : random.damage(text);
  };
  int accepted = 0;
  for (int i = 0; i < 2000; ++i) {
    const Json sandbox =
        with_annotation(with_annotation(in_use(), "davit/suspend-after-idle", damaged("2562047h1.5s")),
                        "davit/last-activity", damaged("9998-12-30T23:59:59.5-02:00"));
    const auto period = idle_period(sandbox);
    const auto activity = last_activity(sandbox);
    ASSERT_NE(period.value.has_value(), period.is_malformed()) << sandbox.dump();
    ASSERT_NE(activity.value.has_value(), activity.is_malformed()) << sandbox.dump();
    if (period.value && activity.value) {
      ASSERT_THAT(suspension_time(sandbox), Optional(testing::Ge(*activity.value + *period.value)));
      ++accepted;
    } else {
      ASSERT_EQ(suspension_time(sandbox), std::nullopt) << sandbox.dump();
    }
  }
  EXPECT_GT(accepted, 100);
}

TEST(Suspension, IsDueOnePeriodAfterTheLaterOfActivityAndReadiness) {
  EXPECT_EQ(suspension_time(in_use()), last_use + 1min);
  EXPECT_EQ(suspension_time(with_annotation(in_use(), "davit/last-activity", "2030-01-01T14:00:00.5+02:00")),
            last_use + 1min + 500ms);
  // The time of the condition has lost its fraction of a second.
  EXPECT_EQ(suspension_time(used_at(in_use(), last_use - 2h)), last_use - 1h + 1s + 1min);
}

TEST(Suspension, GivesAStartingPodItsAllowanceButNotForEver) {
  const Json starting = not_ready_for(in_use(), "DependenciesNotReady");
  EXPECT_EQ(suspension_time(starting), last_use + startup_allowance);
  EXPECT_EQ(suspension_time(with_annotation(starting, "davit/suspend-after-idle", "1h")), last_use + 1h);
}

TEST(Suspension, ThatIsOverdueIsPutOffForAtMostFifteenSeconds) {
  EXPECT_EQ(postponement(in_use(), last_use, last_use + 2s), std::nullopt);
  EXPECT_EQ(postponement(in_use(), last_use, last_use + 1h), last_use + 1h + 15s);
  EXPECT_EQ(
      postponement(with_annotation(in_use(), "davit/suspend-after-idle", "6s"), last_use, last_use + 3s),
      last_use + 9s);
}

TEST(Suspension, SparesPooledFinishedAndSuspendedSandboxes) {
  for (const char* changes :
       {"metadata: {ownerReferences: [{apiVersion: extensions.agents.x-k8s.io/v1beta1, kind: "
        "SandboxWarmPool, "
        "controller: true}]}",
        "metadata: {labels: {agents.x-k8s.io/warm-pool-sandbox: hash}}",
        "status: {conditions: [{type: Finished, status: 'True'}]}", "spec: {operatingMode: Suspended}"}) {
    EXPECT_EQ(suspension_time(changed(in_use(), changes)), std::nullopt) << changes;
  }
}

TEST(Awakened, ResumesOnlyOnActivityAfterASuspensionForIdleness) {
  const Json requested = used_at(sleeping(), last_use + 1min + 1us);
  EXPECT_THAT(awakened(requested, last_use + 2min), Optional(includes(yaml(R"(
    metadata: {annotations: {davit/suspended-by: null, davit/suspended-at: null}}
    spec: {operatingMode: Running})"))));
  for (const Json& stays : {used_at(sleeping(), last_use + 1min), without_marks(requested),
                            with_annotation(requested, "davit/suspended-by", "me"),
                            with_annotation(requested, "davit/suspended-at", "then"),
                            not_ready_for(requested, "SandboxExpired")}) {
    EXPECT_EQ(awakened(stays, last_use + 2min), std::nullopt) << stays.dump();
  }
}

TEST(Awakened, StartsThePeriodOnceWhenASandboxStartsOrGetsItsPeriod) {
  EXPECT_EQ(awakened(in_use(), last_use + 1h), std::nullopt);
  EXPECT_EQ(
      awakened(not_ready_for(hello("status: {conditions: [{type: Ready}]}"), "SandboxSuspended"), last_use),
      std::nullopt);
  for (const Json& started :
       {changed(sleeping(), "spec: {operatingMode: Running}"), not_ready_for(in_use(), "SandboxSuspended"),
        not_ready_for(in_use(), "SandboxExpired"),
        changed(in_use(), "metadata: {annotations: {davit/last-activity: null}}")}) {
    const Json awake = awakened(started, last_use + 1h).value_or(nullptr);
    EXPECT_EQ(suspension_time(awake), last_use + 1h + 1min) << started.dump();
    EXPECT_EQ(awakened(awake, last_use + 1h + 10ms), std::nullopt) << started.dump();
  }
}

TEST(Awakened, APeriodThatReturnsDoesNotCountFromBeforeItWasOff) {
  for (const Json& off : {changed(in_use(), "metadata: {annotations: {davit/suspend-after-idle: null}}"),
                          with_annotation(in_use(), "davit/suspend-after-idle", "1d")}) {
    const Json settled = awakened(off, last_use).value_or(off);
    EXPECT_EQ(awakened(settled, last_use), std::nullopt);
    const Json on = with_annotation(settled, "davit/suspend-after-idle", "1m");
    EXPECT_EQ(suspension_time(awakened(on, last_use + 1h).value_or(on)), last_use + 1h + 1min) << off.dump();
  }
}

TEST(Activity, NeverReplacesALaterOrAMalformedTime) {
  EXPECT_EQ(with_activity(in_use(), last_use - 1s), in_use());
  const Json malformed = with_annotation(in_use(), "davit/last-activity", "now");
  EXPECT_EQ(with_activity(malformed, last_use), malformed);
}

TEST(IdleExpiry, CountsFromTheSuspensionOrFromALaterRestore) {
  EXPECT_EQ(idle_expiry(sleeping()), last_use + 1min + 1h);
  EXPECT_EQ(idle_expiry(changed(sleeping(), "metadata: {creationTimestamp: '2030-01-02T12:00:00Z'}")),
            last_use + 25h);
}

TEST(IdleExpiry, YieldsToActivityUntilItIsReportedAndToAnyDoubt) {
  const Json requested = used_at(sleeping(), last_use + 5h);
  EXPECT_EQ(idle_expiry(not_ready_for(requested, "SandboxExpired")), last_use + 1min + 1h);
  for (const Json& kept : {requested, in_use(), without_marks(sleeping()),
                           with_annotation(sleeping(), "davit/last-activity", "now"),
                           with_annotation(sleeping(), "davit/suspended-at", "then"),
                           with_annotation(sleeping(), "davit/delete-after-suspended", "0s")}) {
    EXPECT_EQ(idle_expiry(kept), std::nullopt) << kept.dump();
  }
}

TEST(IdleExpiry, LeavesTheDeletionOfAClaimedSandboxToItsClaim) {
  const Json own = changed(sleeping(), "spec: {shutdownPolicy: Delete}");
  EXPECT_FALSE(Expiry::of(own, last_use + 1h).has_passed);
  EXPECT_TRUE(Expiry::of(own, last_use + 2h).deletes_sandbox);
  Json claimed = own;
  claimed.edit("metadata").edit("ownerReferences").push(davit::controller_reference(claim_with("{}")));
  EXPECT_TRUE(Expiry::of(claimed, last_use + 2h).has_passed);
  EXPECT_FALSE(Expiry::of(claimed, last_use + 2h).deletes_sandbox);
}

TEST(Marks, AreStaleIfAnotherClientHasSetTheOperatingModeSince) {
  EXPECT_FALSE(may_have_stale_marks(changed(sleeping(), "metadata: {generation: 4}")));
  EXPECT_TRUE(may_have_stale_marks(changed(sleeping(), "metadata: {generation: 5}")));

  const auto with_managers = [](std::string_view first, std::string_view second) {
    return changed(sleeping(), davit::concat("metadata: {managedFields: [{fieldsV1: {", first,
                                             "}}, {fieldsV1: {", second, "}}]}"));
  };
  const std::string mark = "'f:metadata': {'f:annotations': {'f:davit/suspended-by': {}}}";
  const std::string mode = "'f:spec': {'f:operatingMode': {}}";
  EXPECT_TRUE(has_stale_marks(with_managers(mark, mode)));
  EXPECT_FALSE(has_stale_marks(with_managers(mode, davit::concat(mark, ", ", mode))));
  EXPECT_FALSE(has_stale_marks(sleeping()));
}

}  // namespace
}  // namespace sandbox
