// Runs the limit against a model of an API server, on a simulated clock.

#include "api/adaptive_limit.hpp"

#include <gmock/gmock.h>

#include <algorithm>
#include <array>
#include <random>

namespace davit::api {
namespace {

using namespace std::chrono_literals;
using testing::AllOf;
using testing::Ge;
using testing::Le;

/// A client that sends Pod creates and status patches in turn, to a server that handles one write at a time.
class SimulatedBurst : public testing::Test {
 protected:
  static constexpr os::Duration work = 2ms;
  static constexpr double capacity = 1s / work;

  struct Totals {
    double writes_per_second = 0;
    double throttled_share = 0;
    std::size_t highest_limit = 0;
  };

  Totals run_for(std::chrono::seconds span) {
    double succeeded = 0;
    double throttled = 0;
    std::size_t highest = 0;
    for (const os::Instant end = now_ + span; now_ < end;) {
      while (in_flight_.size() < std::min(limit.value(), writers)) send();
      const AdaptiveLimit::Sample sample = in_flight_.extract(in_flight_.begin()).mapped();
      now_ = sample.ended;
      ++(sample.outcome == AdaptiveLimit::Outcome::Throttled ? throttled : succeeded);
      limit.record(sample);
      highest = std::max(highest, limit.value());
    }
    return {succeeded / static_cast<double>(span.count()), throttled / (succeeded + throttled), highest};
  }

  AdaptiveLimit limit;
  os::Duration round_trip{};
  os::Duration webhook{};
  std::size_t writers = 1000;
  std::size_t seats = 1000;

 private:
  void send() {
    const bool creates = ++sent_ % 2 == 0;
    AdaptiveLimit::Sample sample{.type = creates ? "POST pods" : "PATCH sandboxes/status",
                                 .sent = now_,
                                 .ended = now_ + round_trip + 100us,
                                 .in_flight = in_flight_.size() + 1,
                                 .outcome = AdaptiveLimit::Outcome::Throttled};
    if (in_flight_.size() < seats) {
      const double luck = std::uniform_real_distribution(0.5, 1.5)(random_);
      busy_until_ = std::max(busy_until_, now_) + std::chrono::duration_cast<os::Duration>(work * luck);
      sample.ended = busy_until_ + round_trip + (creates ? webhook : 0s);
      sample.outcome = AdaptiveLimit::Outcome::Succeeded;
    }
    in_flight_.emplace(sample.ended, sample);
  }

  std::mt19937 random_{1};
  os::Instant now_;
  os::Instant busy_until_;
  std::size_t sent_ = 0;
  std::multimap<os::Instant, AdaptiveLimit::Sample> in_flight_;
};

TEST_F(SimulatedBurst, ANearServerIsKeptBusyWithFewWritesHoweverLongItLasts) {
  EXPECT_GE(run_for(5s).writes_per_second, 0.98 * capacity);
  const Totals later = run_for(300s);
  EXPECT_GE(later.writes_per_second, 0.98 * capacity);
  EXPECT_LE(later.highest_limit, 14);
}

TEST_F(SimulatedBurst, AFarServerIsKeptBusyWithLittleMoreThanTheRoundTripNeeds) {
  round_trip = 80ms;
  EXPECT_GE(run_for(20s).writes_per_second, 0.9 * capacity);
  const Totals later = run_for(300s);
  EXPECT_GE(later.writes_per_second, 0.95 * capacity);
  EXPECT_THAT(later.highest_limit, AllOf(Ge(41), Le(60)));
}

TEST_F(SimulatedBurst, TheLimitFollowsASlowWebhookThatComesAndGoes) {
  run_for(5s);
  webhook = 300ms;
  run_for(10s);
  EXPECT_GE(run_for(60s).writes_per_second, 0.9 * capacity);
  webhook = 0ms;
  run_for(30s);
  EXPECT_LE(run_for(10s).highest_limit, 14);
}

TEST_F(SimulatedBurst, TheLimitStaysNearWhatIsUsed) {
  round_trip = 80ms;
  writers = 10;
  EXPECT_LE(run_for(60s).highest_limit, 15);
}

TEST_F(SimulatedBurst, TheLimitHasAMaximum) {
  round_trip = 900ms;
  EXPECT_EQ(run_for(60s).highest_limit, AdaptiveLimit::highest);
}

TEST_F(SimulatedBurst, ThrottlingKeepsTheLimitNearTheServersShareUntilItEnds) {
  round_trip = 20ms;
  seats = 3;
  run_for(1s);
  const Totals throttled = run_for(60s);
  EXPECT_LE(throttled.highest_limit, seats + 1);
  EXPECT_LE(throttled.throttled_share, 0.03);
  EXPECT_GE(throttled.writes_per_second, 100);
  seats = 1000;
  run_for(15s);
  EXPECT_GE(run_for(10s).writes_per_second, 0.95 * capacity);
}

}  // namespace
}  // namespace davit::api
