#include "fixture.hpp"

#include <sys/resource.h>

#include <filesystem>

namespace davit::test {
namespace {

using Crowds = RouterTest;

std::ptrdiff_t threads_of(const Host& host) {
  return std::distance(std::filesystem::directory_iterator(concat("/proc/", host.pid(), "/task")), {});
}

TEST_F(Crowds, HeldRequestsAndOpenConnectionsNeedNoThreads) {
  constexpr int held_count = 1000;
  rlimit files{};
  ASSERT_EQ(::getrlimit(RLIMIT_NOFILE, &files), 0);
  DAVIT_REQUIRE(files.rlim_max >= 8192, "the hard limit of open files is below 8,192");
  files.rlim_cur = files.rlim_max;
  ASSERT_EQ(::setrlimit(RLIMIT_NOFILE, &files), 0);

  serve("box");
  for (int i = 0; i < 20; ++i)
    create(concat("starting-", i), "{}", "annotations: {davit/suspend-after-idle: 1h}");
  const RunningRouter router(concat("maxHeld: ", held_count));
  const auto running = router.begin(to("box"));
  ASSERT_EQ(running->receive().status, 200);
  const std::ptrdiff_t at_rest = threads_of(router.host);

  std::vector<std::unique_ptr<RouterClient>> open(5000);
  for (auto& client : open) {
    client = router.begin({}, "GET /healthz");
    ASSERT_EQ(client->receive().status, 200);
  }
  std::vector<std::unique_ptr<RouterClient>> held;
  held.reserve(held_count);
  for (int i = 0; i < held_count; ++i) held.push_back(router.begin(to(concat("starting-", i % 20))));
  ASSERT_TRUE(router.has_in_flight(held_count));
  EXPECT_LE(threads_of(router.host), at_rest + 32);
  EXPECT_EQ(router.ask(to("starting-0")).status, 503);

  held.clear();
  EXPECT_TRUE(router.has_in_flight(0));
  EXPECT_THAT(router.ask(to("box")), is_reply(200, "box"));
}

}  // namespace
}  // namespace davit::test
