#include "sandbox/extensions/warmpool/refill_lull.hpp"

#include <gtest/gtest.h>

namespace sandbox {
namespace {

using namespace std::chrono_literals;

constexpr Clock::time_point first_claim(1h);

TEST(RefillLull, TheFirstFillDoesNotWait) {
  EXPECT_EQ(RefillLull().remaining(99, 100, first_claim), std::nullopt);
}

TEST(RefillLull, ARefillWaitsUntilClaimsPause) {
  RefillLull lull;
  lull.record_departure(first_claim);
  lull.record_departure(first_claim + 60ms);
  EXPECT_EQ(lull.remaining(98, 100, first_claim + 120ms), 40ms);
  EXPECT_EQ(lull.remaining(98, 100, first_claim + 160ms), std::nullopt);
}

TEST(RefillLull, SteadyClaimsDeferARefillForOnlyASecond) {
  RefillLull lull;
  for (Clock::time_point now = first_claim; now < first_claim + 1s; now += 50ms) {
    lull.record_departure(now);
    EXPECT_NE(lull.remaining(90, 100, now), std::nullopt);
  }
  EXPECT_EQ(lull.remaining(90, 100, first_claim + 1s), std::nullopt);
}

TEST(RefillLull, APoolThatRunsLowDoesNotWait) {
  RefillLull lull;
  lull.record_departure(first_claim);
  EXPECT_NE(lull.remaining(75, 100, first_claim), std::nullopt);
  EXPECT_EQ(lull.remaining(74, 100, first_claim), std::nullopt);
}

}  // namespace
}  // namespace sandbox
