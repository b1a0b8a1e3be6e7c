#include "pvcscaling/resize/usage_history.hpp"
#include "objects.hpp"

namespace pvcscaling {
namespace {

using namespace std::chrono_literals;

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

}  // namespace
}  // namespace pvcscaling
