#include "sandbox/core/pod_failure.hpp"

#include "objects.hpp"
#include "sandbox/core/status.hpp"

#include <davit/metadata.hpp>
#include <davit/text.hpp>

namespace sandbox {
namespace {

using namespace std::chrono_literals;

Json recreating() {
  return hello("metadata: {annotations: {davit/pod-failure-policy: Recreate}}");
}

Json failed_pod(std::string_view uid) {
  return {{"metadata", {{"uid", uid}}}, {"status", {{"phase", "Failed"}}}};
}

TEST(PodFailure, DelayDoublesToFiveMinutesAndStartsOverAfterTenWithoutAFailure) {
  Json sandbox = recreating();
  davit::Time now;
  std::vector<std::int64_t> delays;
  for (const auto lifetime : {0min, 0min, 0min, 0min, 0min, 0min, 0min, 9min, 10min}) {
    now += lifetime;
    const Json pod = failed_pod(davit::concat("pod-", delays.size()));
    EXPECT_EQ(replacement_time(sandbox, pod), std::nullopt);
    const PodFailure failure = unrecorded_failure(sandbox, pod, now).value_or(PodFailure());
    davit::annotate(sandbox, "davit/last-pod-failure", failure.to_string());
    EXPECT_FALSE(unrecorded_failure(sandbox, pod, now + 1h));
    EXPECT_EQ(replacement_time(sandbox, pod), failure.replace_at);
    delays.push_back((failure.replace_at - now) / 1s);
    now = failure.replace_at;
  }
  EXPECT_THAT(delays, testing::ElementsAre(5, 10, 20, 40, 80, 160, 300, 300, 5));
}

TEST(PodFailure, ConcernsOnlyAFailedPodUnderRecreate) {
  EXPECT_FALSE(unrecorded_failure(hello(), failed_pod("a"), {}));
  EXPECT_FALSE(unrecorded_failure(hello("metadata: {annotations: {davit/pod-failure-policy: recreate}}"),
                                  failed_pod("a"), {}));
  EXPECT_FALSE(unrecorded_failure(recreating(), yaml("status: {phase: Succeeded}"), {}));
  EXPECT_FALSE(unrecorded_failure(recreating(),
                                  yaml("{metadata: {deletionTimestamp: now}, status: {phase: Failed}}"), {}));
}

TEST(PodFailure, ADamagedRecordCountsAsNone) {
  for (const char* record :
       {"", "{", "[]", R"({"count":3})", R"({"count":-1,"replaceAt":"2030-01-01T00:00:00Z"})",
        R"({"count":9223372036854775807,"replaceAt":"2030-01-01T00:00:00Z"})"}) {
    Json sandbox = recreating();
    davit::annotate(sandbox, "davit/last-pod-failure", record);
    EXPECT_EQ(unrecorded_failure(sandbox, failed_pod("a"), {}).value_or(PodFailure()).count, 1) << record;
  }
}

TEST(Finished, IsNotReportedForAPodThatIsReplacedOrWasStoppedForIdleness) {
  const auto is_finished = [](const Json& sandbox, const Json& pod) {
    return davit::is_condition_true(sandbox_status(sandbox, {.pod = pod, .owned_pods = 1}, "", {}),
                                    "Finished");
  };
  EXPECT_FALSE(is_finished(recreating(), failed_pod("a")));
  EXPECT_TRUE(is_finished(recreating(), yaml("status: {phase: Succeeded}")));

  const Json stopped = yaml("{metadata: {deletionTimestamp: now}, status: {phase: Failed}}");
  const Json sleeper = hello("metadata: {annotations: {davit/last-activity: '2030-01-01T00:00:00Z'}}");
  EXPECT_FALSE(is_finished(sleeper, stopped));
  EXPECT_TRUE(is_finished(sleeper, failed_pod("a")));
  EXPECT_TRUE(is_finished(hello(), stopped));
}

}  // namespace
}  // namespace sandbox
