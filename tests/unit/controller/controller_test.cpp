#include "controller/controller.hpp"

#include "telemetry/metrics.hpp"

#include <davit/testing/checks.hpp>
#include <davit/text.hpp>

#include <array>
#include <atomic>
#include <latch>
#include <stdexcept>

namespace davit::controller {
namespace {

using namespace std::chrono_literals;
using test::consistently;
using test::eventually;
using testing::HasSubstr;
using Item = WorkQueue::Item;

bool at_once(const os::CancelScope& /*scope*/) {
  return true;
}

auto value_of(const auto& atomic) {
  return [&atomic] { return atomic.load(); };
}

/// Counts the threads that have called `visit` and not yet ended.
struct ThreadCounter {
  void visit() {
    thread_local const os::Cleanup until_exit = [this] {
      ++alive;
      return os::Cleanup([this] { --alive; });
    }();
  }
  std::atomic<int> alive = 0;
};

TEST(Controller, NeverOverlapsAKeyAndLosesNoneWhileAllWorkersAreBusy) {
  constexpr std::size_t keys = 20;
  std::array<std::atomic<bool>, keys> running{};
  std::array<std::atomic<int>, keys> wanted{};
  std::array<std::atomic<int>, keys> seen{};
  telemetry::Metrics metrics;
  Controller controller(
      {.name = "c", .workers = 4},
      [&](const Item& item, const os::CancelScope&) {
        const std::size_t i = std::stoul(item.key.name);
        EXPECT_FALSE(running.at(i).exchange(true));
        seen.at(i) = wanted.at(i).load();
        std::this_thread::yield();
        running.at(i) = false;
        return Result();
      },
      metrics);
  controller.start(at_once);

  const auto produce = [&] {
    for (std::size_t n = 0; n < 100 * keys; ++n) {
      ++wanted.at(n % keys);
      controller.enqueue({"", concat(n % keys)});
    }
  };
  const std::array producers{std::jthread(produce), std::jthread(produce)};
  for (const auto& latest : seen) ASSERT_TRUE(eventually(value_of(latest), 200));
}

TEST(Controller, StartsWorkersOnDemandUpToItsLimitAndLetsAllButOneGo) {
  ThreadCounter census;
  std::latch release(1);
  std::atomic<int> finished = 0;
  telemetry::Metrics metrics;
  Controller controller(
      {.name = "c", .workers = 3, .idle_lifetime = 20ms},
      [&](const Item&, const os::CancelScope&) {
        census.visit();
        release.wait();
        ++finished;
        return Result();
      },
      metrics);
  controller.start(at_once);
  for (int i = 0; i < 5; ++i) controller.enqueue({"", concat(i)});
  EXPECT_TRUE(eventually(value_of(census.alive), 3));
  EXPECT_THAT(metrics.render(), HasSubstr("controller_runtime_active_workers{controller=\"c\"} 3\n"));
  EXPECT_THAT(metrics.render(), HasSubstr("workqueue_depth{controller=\"c\",name=\"c\",priority=\"0\"} 2\n"));

  release.count_down();
  EXPECT_TRUE(eventually(value_of(finished), 5));
  EXPECT_TRUE(eventually(value_of(census.alive), testing::Le(1)));
  controller.enqueue({"", "later"}, 0, 50ms);
  EXPECT_TRUE(eventually(value_of(finished), 6));
}

TEST(Controller, StartsNoWorkerWhileEnoughAreWritingAndOneWhenTheyHaveFinished) {
  std::latch written(1);
  std::atomic<int> began = 0;
  telemetry::Metrics metrics;
  Controller controller(
      {.name = "c", .workers = 8},
      [&](const Item& item, const os::CancelScope& scope) {
        {
          const os::Cleanup writing = controller.count_as_writer(item.key, 1);
          ++began;
          written.wait();
        }
        scope.sleep(1h);
        return Result();
      },
      metrics);
  controller.start(at_once);
  for (int i = 1; i <= 2; ++i) {
    controller.enqueue({"", concat(i)});
    EXPECT_TRUE(eventually(value_of(began), i));
  }
  controller.enqueue({"", "3"});
  EXPECT_TRUE(consistently(value_of(began), 2, std::chrono::milliseconds(200)));
  written.count_down();
  EXPECT_TRUE(eventually(value_of(began), 3));
}

TEST(Controller, RunsAnotherNamespacesKeysAndDelaysWhileEveryReconcileOfOneIsStuck) {
  // With a write limit of 1 the stuck namespace is held back by its writers, and with none by its workers.
  for (const auto& [write_limit, most_stuck] : {std::pair{1U, 2}, std::pair{0U, 6}}) {
    std::atomic<int> stuck = 0;
    std::atomic<int> healthy = 0;
    telemetry::Metrics metrics;
    Controller controller(
        {.name = "c", .workers = 8},
        [&, write_limit](const Item& item, const os::CancelScope& scope) {
          if (item.key.ns == "healthy")
            return ++healthy < 3 ? Result{Result::Kind::RequeueAfter, 5ms} : Result();
          const os::Cleanup writing = controller.count_as_writer(item.key, write_limit);
          ++stuck;
          scope.sleep(1h);
          return Result();
        },
        metrics);
    controller.start(at_once);
    for (int i = 1; i <= 50; ++i) {
      controller.enqueue({"stuck", concat(i)});
      ASSERT_TRUE(eventually(value_of(stuck), std::min(i, most_stuck)));
    }
    controller.enqueue({"healthy", "a"});
    EXPECT_TRUE(eventually(value_of(healthy), 3));
    EXPECT_EQ(stuck, most_stuck);
  }
}

TEST(Controller, RunsADelayedKeyWhileAnotherReconcileIsStuck) {
  std::atomic<bool> ran = false;
  telemetry::Metrics metrics;
  Controller controller(
      {.name = "c", .workers = 2},
      [&](const Item& item, const os::CancelScope& scope) {
        if (item.key.name == "stuck")
          scope.sleep(1h);
        else
          ran = true;
        return Result();
      },
      metrics);
  controller.enqueue({"", "delayed"}, 0, 50ms);
  controller.enqueue({"", "stuck"});
  controller.start(at_once);
  EXPECT_TRUE(eventually(value_of(ran)));
}

TEST(Controller, RunsNothingBeforeItsPrerequisitesOrAfterAStop) {
  std::latch allowed(1);
  std::atomic<int> runs = 0;
  std::atomic<bool> cancelled = false;
  telemetry::Metrics metrics;
  Controller controller(
      {.name = "c"},
      [&](const Item&, const os::CancelScope& scope) {
        ++runs;
        scope.sleep(1h);
        cancelled = scope.cancelled();
        return Result();
      },
      metrics);
  controller.start([&](const os::CancelScope&) {
    allowed.wait();
    return true;
  });
  controller.enqueue({"", "a"});
  controller.enqueue({"", "b"});
  EXPECT_TRUE(consistently(value_of(runs), 0, 50ms));
  allowed.count_down();
  EXPECT_TRUE(eventually(value_of(runs), 1));

  controller.request_stop();
  EXPECT_TRUE(controller.join({}));
  EXPECT_TRUE(cancelled);
  EXPECT_EQ(runs, 1);
}

TEST(Controller, CountsEachResultFromZeroAndTakesItsSeriesWithIt) {
  telemetry::Metrics metrics;
  const auto shows = [&](std::string_view name, std::string_view labels, int value) {
    return eventually(
        [&] { return metrics.render(); },
        HasSubstr(concat("\ncontroller_runtime_", name, "{controller=\"c\"", labels, "} ", value, "\n")));
  };
  {
    int step = 0;
    Controller controller(
        {.name = "c", .timeout = 500ms},
        [&](const Item&, const os::CancelScope& scope) -> Result {
          if (++step == 1) throw std::logic_error("a bug");
          if (step == 2) return {Result::Kind::Conflict};
          if (step == 3) return {Result::Kind::RequeueAfter, 1ms};
          scope.sleep(1h);
          return {Result::Kind::TerminalError};
        },
        metrics);
    EXPECT_TRUE(shows("reconcile_total", ",result=\"error\"", 0));
    controller.start(at_once);
    controller.enqueue({"", "a"});
    EXPECT_TRUE(shows("terminal_reconcile_errors_total", "", 1));
    EXPECT_TRUE(shows("reconcile_errors_total", "", 2));
    EXPECT_TRUE(shows("reconcile_panics_total", "", 1));
    EXPECT_TRUE(shows("reconcile_timeouts_total", "", 1));
    EXPECT_TRUE(shows("reconcile_total", ",result=\"requeue\"", 1));
    EXPECT_TRUE(shows("reconcile_total", ",result=\"requeue_after\"", 1));
    EXPECT_TRUE(shows("reconcile_total", ",result=\"success\"", 0));
    EXPECT_TRUE(shows("reconcile_time_seconds_count", "", 4));
  }
  EXPECT_THAT(metrics.render(), testing::Not(HasSubstr("controller=")));
}

TEST(ThreadPool, StartsThreadsOnDemandWithinItsLimitsAndEndsIdleOnes) {
  std::latch released(1);
  std::atomic<int> started = 0;
  const auto job = [&] {
    ++started;
    released.wait();
  };
  os::ThreadPool pool("test", {.threads = 3, .idle_lifetime = 1ms, .waiting_jobs = 3});
  EXPECT_EQ(pool.thread_count(), 0U);
  for (int i = 0; i < 3; ++i) EXPECT_TRUE(pool.post(job));
  EXPECT_TRUE(eventually(value_of(started), 3));
  for (int i = 0; i < 3; ++i) EXPECT_TRUE(pool.post(job));
  EXPECT_FALSE(pool.post(job));
  EXPECT_EQ(pool.thread_count(), 3U);

  released.count_down();
  EXPECT_TRUE(eventually([&] { return pool.thread_count(); }, 0U));
  EXPECT_EQ(started, 6);
}

}  // namespace
}  // namespace davit::controller
