#include "cache/scheduler.hpp"

#include <davit/testing/checks.hpp>

#include <atomic>
#include <latch>
#include <list>

namespace davit::test {
namespace {

using namespace std::chrono_literals;
using cache::Scheduler;

const Scheduler::Next until_woken{"sleeping", os::Instant::max()};

/// Tasks whose first step blocks until they are released.
class BlockingTasks {
 public:
  BlockingTasks(Scheduler& scheduler, const std::string& queue, int count) {
    while (count-- > 0) {
      tasks_.emplace_back(scheduler, queue, [this] {
        ++started_;
        released_.wait(false);
        return until_woken;
      });
    }
  }
  ~BlockingTasks() { release(); }

  void release() {
    released_ = true;
    released_.notify_all();
  }
  /// Returns whether this many steps start, and no more.
  testing::AssertionResult start(int count) {
    const auto started = [this] { return started_.load(); };
    const testing::AssertionResult reached = eventually(started, count);
    return reached ? consistently(started, count, 30ms) : reached;
  }

 private:
  std::atomic<int> started_ = 0;
  std::atomic<bool> released_ = false;
  std::list<Scheduler::Task> tasks_;
};

TEST(Scheduler, LimitsTheStepsOfEachQueueSeparately) {
  Scheduler scheduler({.per_queue = 2, .slow_after = 1h});
  BlockingTasks first(scheduler, "first", 50);
  BlockingTasks second(scheduler, "second", 50);
  EXPECT_TRUE(first.start(2));
  EXPECT_TRUE(second.start(2));
  second.release();
  EXPECT_TRUE(second.start(50));
  EXPECT_TRUE(first.start(2));
}

TEST(Scheduler, ReplacesSlowStepsUntilTheSpareThreadsRunOutAndLendsThoseAgain) {
  Scheduler scheduler({.per_queue = 2, .slow_after = 1ms, .spare = 3});
  BlockingTasks first(scheduler, "first", 50);
  EXPECT_TRUE(first.start(5));
  BlockingTasks second(scheduler, "second", 50);
  EXPECT_TRUE(second.start(2));
  first.release();
  EXPECT_TRUE(second.start(5));
}

TEST(Scheduler, RunsAStepWhenItIsDueOrWokenAndRemembersAWakeDuringAStep) {
  Scheduler scheduler({});
  std::atomic<int> steps = 0;
  std::latch woken(1);
  Scheduler::Task task(scheduler, "queue", [&] {
    const int step = ++steps;
    if (step == 2) woken.wait();
    return step == 1 ? Scheduler::Next{"queue", os::Clock::now() + 5ms} : until_woken;
  });
  EXPECT_TRUE(eventually([&] { return steps.load(); }, 2));
  task.wake();
  woken.count_down();
  EXPECT_TRUE(eventually([&] { return steps.load(); }, 3));
  task.wake();
  EXPECT_TRUE(eventually([&] { return steps.load(); }, 4));
}

TEST(Scheduler, AStoppedTaskLeavesItsQueueAndCannotBeWoken) {
  Scheduler scheduler({.per_queue = 1, .slow_after = 1h});
  BlockingTasks ahead(scheduler, "queue", 1);
  std::atomic<bool> ran = false;
  Scheduler::Task task(scheduler, "queue", [&] {
    ran = true;
    return until_woken;
  });
  task.stop();
  task.wake();
  BlockingTasks behind(scheduler, "queue", 1);
  ahead.release();
  EXPECT_TRUE(behind.start(1));
  EXPECT_FALSE(ran);
}

}  // namespace
}  // namespace davit::test
