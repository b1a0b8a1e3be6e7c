#include "os/threads.hpp"

#include <davit/testing/checks.hpp>

#include <atomic>
#include <latch>

namespace davit::os {
namespace {

TEST(ThreadPool, AGroupWhoseJobsHangLeavesThreadsForOthersAndLosesNoJob) {
  std::latch released(1);
  std::atomic<int> began = 0;
  std::atomic<bool> other_ran = false;
  {
    ThreadPool pool("test", {.threads = 3, .threads_per_group = 2});
    const auto hang = [&] {
      ++began;
      released.wait();
    };
    for (int i = 0; i < 10; ++i) pool.post(hang, "stuck");
    pool.post([&] { other_ran = true; }, "healthy");
    EXPECT_TRUE(test::eventually([&] { return other_ran && began == 2; }));
    released.count_down();
  }
  EXPECT_EQ(began, 10);
}

}  // namespace
}  // namespace davit::os
