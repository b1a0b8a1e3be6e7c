#include "controller/work_queue.hpp"

#include <davit/text.hpp>

#include <gmock/gmock.h>

#include <span>

namespace davit::controller {
namespace {

using namespace std::chrono_literals;
using enum Result::Kind;
using testing::ElementsAre;

class WorkQueueTest : public testing::Test {
 protected:
  void add(std::string name, std::int32_t priority = 0, os::Duration delay = {}) {
    queue.add({"", std::move(name)}, priority, delay, now);
  }
  // Runs the next key when it is due, and returns how long that took.
  os::Duration run_next(const Result& result) {
    const os::Duration wait = std::max(queue.next_due(), now) - now;
    now += wait;
    queue.finish(queue.take(now).value(), result, now);
    return wait;
  }
  std::vector<std::string> drain() {
    std::vector<std::string> order;
    while (const auto item = queue.take(now)) {
      order.push_back(item->key.name);
      queue.finish(*item, {}, now);
    }
    return order;
  }

  WorkQueue queue;
  os::Instant now = os::Clock::now();
};

TEST_F(WorkQueueTest, ListedKeysGoByTheLatestChangeThatEnqueuedThemAndAfterFreshOnes) {
  const auto list = [&](std::string name, std::uint64_t recency) {
    queue.add({"", std::move(name)}, background_priority, {}, now, {Cause::Kind::Listed, "", recency});
  };
  list("old", 1);
  list("owner-of-the-latest", 2);
  list("later", 5);
  list("changed-again", 7);
  list("owner-of-the-latest", 9);
  list("later", 3);
  add("fresh");
  queue.add({"", "changed-again"}, 0, {}, now, {Cause::Kind::Changed});
  EXPECT_THAT(drain(), ElementsAre("changed-again", "fresh", "owner-of-the-latest", "later", "old"));
}

TEST_F(WorkQueueTest, NamespacesTakeTurnsButAFreshKeyStillPassesListedOnes) {
  for (const char* name : {"a1", "a2", "a3", "b1", "b2", "c1"})
    queue.add({std::string(name, 1), name}, background_priority, {}, now);
  queue.add({"d", "fresh"}, 0, {}, now);
  EXPECT_THAT(drain(), ElementsAre("fresh", "a1", "b1", "c1", "a2", "b2", "a3"));
  EXPECT_EQ(queue.size(), 0U);
}

TEST_F(WorkQueueTest, AFreeWorkerGoesToTheNamespaceWithTheFewestWhateverThePriorities) {
  for (const char* name : {"1", "2", "3"}) queue.add({"busy", name}, 9, {}, now);
  EXPECT_EQ(queue.take(now).value().key.ns, "busy");
  queue.add({"quiet", "1"}, background_priority, {}, now);
  EXPECT_EQ(queue.take(now).value().key.ns, "quiet");
  EXPECT_EQ(queue.take(now).value().key.ns, "busy");
}

TEST_F(WorkQueueTest, ANamespaceLeavesWorkersFreeForTheNext) {
  const auto shares = [&](std::size_t workers, std::initializer_list<const char*> namespaces) {
    WorkQueue limited({}, workers);
    std::vector<int> taken;
    for (const char* ns : namespaces) {
      for (int i = 0; i < 500; ++i) limited.add({ns, concat(i)}, 0, {}, now);
      taken.push_back(0);
      while (limited.take(now)) ++taken.back();
    }
    return taken;
  };
  EXPECT_THAT(shares(100, {"a", "b", "c", "d"}), ElementsAre(75, 19, 5, 1));
  EXPECT_THAT(shares(4, {"a", "b"}), ElementsAre(3, 1));
  EXPECT_THAT(shares(2, {"a", "b"}), ElementsAre(2, 0));
  EXPECT_THAT(shares(1, {"a"}), ElementsAre(1));
}

TEST_F(WorkQueueTest, AddsDuringARunCauseExactlyOneMoreAfterIt) {
  add("a");
  const auto running = queue.take(now);
  for (int i = 0; i < 100; ++i) add("a");
  EXPECT_FALSE(queue.take(now));
  queue.finish(*running, {}, now);
  EXPECT_THAT(drain(), ElementsAre("a"));
  EXPECT_EQ(queue.size(), 0U);
}

TEST_F(WorkQueueTest, ErrorsWaitTwiceAsLongUpToALimitUntilOneSuccess) {
  add("a");
  run_next({Error, 1h});
  std::vector<os::Duration> waits;
  waits.reserve(100);
  for (int i = 0; i < 100; ++i) waits.push_back(run_next({Error}));
  EXPECT_THAT(std::span(waits).first(3), ElementsAre(5ms, 10ms, 20ms));
  EXPECT_EQ(waits[17], 655360ms);
  EXPECT_EQ(waits[18], 1000s);
  EXPECT_EQ(waits[99], 1000s);

  add("a");
  EXPECT_EQ(run_next({Done}), 0s);
  add("a");
  run_next({Error});
  EXPECT_EQ(run_next({Done}), 5ms);
}

TEST(BackoffPolicy, FollowsTheDelaysThatAControllerChooses) {
  const BackoffPolicy retries{.first = 10ms, .longest = 5s};
  EXPECT_EQ(retries.delay(1), 10ms);
  EXPECT_EQ(retries.delay(4), 80ms);
  EXPECT_EQ(retries.delay(4'000'000'000), 5s);
}

TEST_F(WorkQueueTest, ATerminalErrorWaitsForAnEventAndKeepsTheCountWhichARequeueResets) {
  add("a");
  run_next({Error});
  run_next({TerminalError});
  EXPECT_EQ(queue.next_due(), os::Instant::max());
  add("a");
  run_next({Error});
  EXPECT_EQ(run_next({RequeueAfter, 3s}), 10ms);
  EXPECT_EQ(run_next({Conflict}), 3s);
  EXPECT_EQ(run_next({Done}), 5ms);
}

TEST_F(WorkQueueTest, AFreshChangeGoesAheadOfTheFirstList) {
  for (int i = 0; i < 10'000; ++i) add(concat("initial-", i), background_priority);
  add("initial-7000");
  add("fresh");
  EXPECT_THAT(queue.depths(now), ElementsAre(std::pair(background_priority, 9999), std::pair(0, 2)));
  const auto order = drain();
  EXPECT_THAT(std::span(order).first(4), ElementsAre("initial-7000", "fresh", "initial-0", "initial-1"));
  EXPECT_EQ(order.size(), 10'001U);
}

TEST_F(WorkQueueTest, AnEventCutsARequeueShortAndTheLargestDelayDoesNotOverflow) {
  add("a");
  run_next({RequeueAfter, 1h});
  EXPECT_THAT(queue.depths(now), testing::IsEmpty());
  add("a");
  EXPECT_EQ(run_next({RequeueAfter, os::Duration::max()}), 0s);
  EXPECT_EQ(run_next({RequeueAfter, os::Duration::min()}), WorkQueue::longest_delay);
  EXPECT_EQ(run_next({Done}), 0s);
}

TEST_F(WorkQueueTest, MergingKeepsTheEarlierTimeAndTheHigherPriorityAndRetriesKeepIt) {
  add("a", 5, 1h);
  add("a", 1, 1s);
  add("a", 2, 1min);
  EXPECT_EQ(run_next({Error}), 1s);
  now += 1s;
  EXPECT_EQ(queue.take(now).value().priority, 5);
}

TEST_F(WorkQueueTest, ADelayedKeyArrivesWhenItIsDue) {
  add("delayed", 0, 1s);
  add("before");
  now += 2s;
  add("after");
  add("before");
  EXPECT_THAT(drain(), ElementsAre("before", "delayed", "after"));
}

}  // namespace
}  // namespace davit::controller
