#include "pvcscaling/resize/decision.hpp"
#include "objects.hpp"

namespace pvcscaling {
namespace {

using namespace std::chrono_literals;

class Decide : public testing::Test {
 protected:
  // Returns the decision after `samples` samples, which are five minutes apart and end at noon with `last`
  // bytes used.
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

}  // namespace
}  // namespace pvcscaling
