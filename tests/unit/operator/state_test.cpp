#include "operator/state/movie_state.hpp"

#include <davit/testing/checks.hpp>

#include <span>

namespace kuberik {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using namespace std::chrono_literals;

TEST(LoopLimiter, TheWaitDoublesUpToALimitAndEndsWithAPlayThatChangesNothing) {
  const davit::Key key{.name = "o"};
  const Clock::time_point now;
  LoopLimiter loop_limiter;
  std::vector<Clock::duration> waits;
  for (kuberik::RunNumber run = 1; run <= 100; ++run) {
    loop_limiter.record_change(key, run);
    loop_limiter.record_change(key, run);
    waits.push_back(loop_limiter.wait_after(key, run, now).left);
  }
  EXPECT_THAT(std::span(waits).subspan(LoopLimiter::max_without_delay - 2, 4), ElementsAre(0s, 1s, 2s, 4s));
  EXPECT_EQ(waits.back(), LoopLimiter::longest_wait);
  EXPECT_EQ(loop_limiter.wait_after(key, 100, now + LoopLimiter::longest_wait).left, 0s);

  EXPECT_EQ(loop_limiter.wait_after(key, 101, now).left, 0s);
  loop_limiter.record_change(key, 102);
  EXPECT_EQ(loop_limiter.wait_after(key, 102, now).left, 0s);
}

TEST(MovieState, AnAuthorizationExpiresAndItsRenewalEnqueuesTheObjects) {
  const Clock::time_point start;
  const auto authorization = [&](std::int64_t generation, std::chrono::seconds until) {
    return Authorization{
        {.generation = generation, .entries = {{.api_version = "v1", .kind = "A"}}}, {"A"}, start + until};
  };
  MovieState state;
  EXPECT_THAT(state.set_authorization(authorization(1, 10s), start), ElementsAre("A"));
  EXPECT_THAT(state.set_authorization(authorization(1, 20s), start + 5s), IsEmpty());
  EXPECT_FALSE(state.authorization()->allows("A", start + 20s));
  EXPECT_THAT(state.set_authorization(authorization(1, 40s), start + 25s), ElementsAre("A"));

  auto in_use = state.authorization();
  EXPECT_THAT(state.set_authorization(authorization(2, 40s), start + 25s), ElementsAre("A"));
  EXPECT_FALSE(state.only_current_spec_in_use());
  in_use.reset();
  EXPECT_TRUE(state.only_current_spec_in_use());
}

TEST(ConcurrencyQueue, AFreeSlotGoesToTheKeyThatHasWaitedLongest) {
  const davit::Key early{.name = "z"};
  const davit::Key late{.name = "a"};
  const auto one = [] { return 1U; };
  ConcurrencyQueue queue;
  EXPECT_FALSE(queue.try_acquire(early, [] { return 0U; }));
  EXPECT_FALSE(queue.try_acquire(late, one));
  EXPECT_TRUE(queue.try_acquire(early, one));
  EXPECT_THAT(queue.notify_next(one), IsEmpty());
  queue.remove(early);
  EXPECT_FALSE(queue.try_acquire(early, one));
  EXPECT_THAT(queue.notify_next(one), ElementsAre(late));
  EXPECT_THAT(queue.notify_next(one), IsEmpty());
}

}  // namespace
}  // namespace kuberik
