#include "sandbox/router/activity.hpp"

#include "support/random.hpp"

#include <davit/testing/checks.hpp>

namespace sandbox::router {
namespace {

using namespace std::chrono_literals;

constexpr davit::Time noon = std::chrono::sys_days(std::chrono::year(2030) / 1 / 1) + 12h;

TEST(Activity, IsWrittenAQuarterPeriodAheadOnceTheStoredTimeHasPassed) {
  const IdleState idle{.period = 8min, .last_activity = noon};
  EXPECT_EQ(time_to_record(idle, noon), std::nullopt);
  EXPECT_EQ(time_to_record(idle, noon + 1s), noon + 1s + 2min);
  EXPECT_EQ(time_to_record({.period = 1us, .last_activity = noon}, noon + 1s), noon + 1s + 250ms);
  EXPECT_EQ(time_to_record({.last_activity = noon}, noon + 1h), std::nullopt);
}

TEST(Activity, AWakeIsLaterThanTheSuspensionWhateverTheClocksSay) {
  EXPECT_EQ(time_to_record({.period = 8min, .last_activity = noon, .suspended_at = noon + 1h}, noon - 1h),
            noon + 1h + 1us);
  EXPECT_EQ(time_to_record({.suspended_at = noon}, noon + 1s), noon + 1s);
  EXPECT_EQ(time_to_record({.last_activity = noon + 1us, .suspended_at = noon}, noon + 1s), std::nullopt);
}

TEST(Activity, ARequestWaitsForItsWriteOnlyIfTheSuspensionIsNear) {
  const IdleState idle{.period = 8min, .last_activity = noon};
  EXPECT_FALSE(may_be_suspended_soon(idle, noon + 3min, noon + 3min));
  EXPECT_TRUE(may_be_suspended_soon(idle, noon + 4min, noon + 4min));
  EXPECT_FALSE(may_be_suspended_soon({.last_activity = noon}, noon + 1h, noon + 1h));

  const IdleState brief{.period = 1s, .last_activity = noon};
  EXPECT_TRUE(may_be_suspended_soon(brief, noon + 1ms, noon + 1ms));
  EXPECT_FALSE(may_be_suspended_soon(brief, noon, noon + 1s)) << "a slow write must not need another";
}

TEST(Activity, AMalformedTimeTurnsRecordingOff) {
  const IdleState idle = idle_state_of(davit::test::yaml(
      "metadata: {annotations: {davit/suspend-after-idle: 1m, davit/last-activity: yesterday}}"));
  EXPECT_EQ(time_to_record(idle, noon), std::nullopt);
}

TEST(Activity, AnyTrafficIsCoveredByAtMostFourWritesInAPeriod) {
  davit::test::Random random;
  for (int round = 0; round < 100; ++round) {
    const Period period = std::chrono::seconds(1 + random.below(600));
    IdleState idle{.period = period, .last_activity = noon};
    std::vector<davit::Time> writes;
    davit::Time now = noon;
    for (int request = 0; request < 300; ++request) {
      now += period * random.below(100) / (random.below(20) == 0 ? 50 : 1000);
      if (const auto time = time_to_record(idle, now)) {
        ASSERT_GT(*time, idle.last_activity);
        idle.last_activity = *time;
        writes.push_back(now);
      }
      ASSERT_GE(idle.last_activity, now);
      ASSERT_LE(idle.last_activity, now + period / 4);
    }
    for (std::size_t i = 4; i < writes.size(); ++i) ASSERT_GT(writes[i] - writes[i - 4], period);
  }
}

}  // namespace
}  // namespace sandbox::router
