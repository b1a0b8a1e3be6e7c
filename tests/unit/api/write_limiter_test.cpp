#include "api/write_limiter.hpp"

#include "api/client.hpp"
#include "support/scripted_server.hpp"

#include <davit/testing/checks.hpp>
#include <davit/text.hpp>

#include <gmock/gmock.h>

#include <atomic>
#include <latch>
#include <thread>

namespace davit::api {
namespace {

using namespace std::chrono_literals;
using test::eventually;
using test::Exchange;
using test::fails;
using test::ScriptedServer;

const Request any_write{.method = Method::Post, .path = "/write"};

/// Queues `writes` in order behind one slot, and returns their indexes in the order in which they get it.
std::string order_of(const std::vector<std::pair<std::string, int>>& writes) {
  WriteLimiter limiter(1, 1h);
  std::string order;
  std::vector<std::jthread> writers;
  WriteLimiter::Slot held = limiter.enter("", 0, {});
  for (std::size_t i = 0; i < writes.size(); ++i) {
    writers.emplace_back([&, i] {
      const WriteLimiter::Slot slot = limiter.enter(writes[i].first, writes[i].second, {});
      order += std::to_string(i);
    });
    EXPECT_TRUE(eventually([&] { return limiter.waiting() == i + 1; }));
  }
  held.reset();
  writers.clear();
  return order;
}

TEST(WriteLimiter, WithinAFlowPriorityGoesFirstAndThenArrival) {
  EXPECT_EQ(order_of({{"a", 0}, {"a", -5}, {"a", 9}, {"a", 0}, {"a", 9}}), "24031");
}

TEST(WriteLimiter, FlowsAreQueuedFairlyWhateverTheirPriorities) {
  EXPECT_EQ(order_of({{"a", 9}, {"a", 9}, {"a", 9}, {"b", 0}, {"b", 0}, {"c", -9}}), "035142");
}

TEST(WriteLimiter, AWriteThatOthersDependOnNeitherWaitsNorFreesASlot) {
  WriteLimiter limiter(1, 1h);
  const WriteLimiter::Slot held = limiter.enter("a", 0, {});
  EXPECT_EQ(limiter.enter("a", WriteLimiter::unlimited_priority, os::CancelScope().within(1ms)), nullptr);
  EXPECT_THAT(
      [&] { return limiter.enter("a", WriteLimiter::unlimited_priority - 1, os::CancelScope().within(1ms)); },
      fails(Code::TimedOut, "other writes"));
}

TEST(WriteLimiter, AStalledWriteBlocksOnlyItsOwnFlow) {
  WriteLimiter limiter(1, 5ms);
  const WriteLimiter::Slot stalled = limiter.enter("a", 0, {});
  EXPECT_TRUE(limiter.enter("b", 0, os::CancelScope().within(test::default_patience)));
  EXPECT_THAT([&] { return limiter.enter("a", 0, os::CancelScope().within(20ms)); },
              fails(Code::TimedOut, "other writes"));
}

TEST(WriteLimiter, AWaiterWhoseScopeEndsLeavesTheQueue) {
  WriteLimiter limiter(1, 1h);
  WriteLimiter::Slot held = limiter.enter("a", 0, {});
  EXPECT_THAT([&] { return limiter.enter("a", 0, os::CancelScope().within(1ms)); },
              fails(Code::TimedOut, "other writes"));
  std::jthread waiter([&](const std::stop_token& stop) {
    EXPECT_THAT([&] { return limiter.enter("b", 0, os::CancelScope(stop)); },
                fails(Code::Cancelled, "other writes"));
  });
  EXPECT_TRUE(eventually([&] { return limiter.waiting() == 1; }));
  waiter = {};
  EXPECT_EQ(limiter.waiting(), 0);
  held.reset();
  EXPECT_TRUE(limiter.enter("c", 0, os::CancelScope().within(0s)));
}

TEST(WriteLimiter, ABacklogIsRememberedForASecond) {
  WriteLimiter limiter(1, 1h);
  WriteLimiter::Slot held = limiter.enter("", 0, {});
  EXPECT_FALSE(limiter.has_backlog(os::Clock::now()));
  std::jthread waiter([&] { return limiter.enter("", 0, {}); });
  EXPECT_TRUE(eventually([&] { return limiter.has_backlog(os::Clock::now() + 1h); }));
  const os::Instant before = os::Clock::now();
  held.reset();
  waiter.join();
  EXPECT_TRUE(limiter.has_backlog(before + 999ms));
  EXPECT_FALSE(limiter.has_backlog(os::Clock::now() + 1s));
}

TEST(WriteLimiter, NoLimitMeansNoWait) {
  WriteLimiter limiter(0);
  std::vector<WriteLimiter::Slot> slots(100);
  for (WriteLimiter::Slot& slot : slots) slot = limiter.enter("", 0, os::CancelScope().within(0s));
  EXPECT_FALSE(limiter.has_backlog(os::Clock::now()));
}

TEST(WriteLimiter, AHundredWritersNeitherPassTheLimitNorLoseASlot) {
  WriteLimiter limiter(3);
  std::atomic<int> inside = 0;
  std::atomic<int> patient_writes = 0;
  std::vector<std::jthread> writers(100);
  for (int i = 0; std::jthread & writer : writers) {
    writer = std::jthread([&, id = i++] {
      const bool patient = id % 2 == 0;
      for (int round = 0; round < 20; ++round) {
        try {
          const auto slot =
              limiter.enter(concat(id % 5), round % 3, os::CancelScope().within(patient ? 1h : 1us * id));
          EXPECT_LE(++inside, 3);
          std::this_thread::yield();
          --inside;
          patient_writes += patient ? 1 : 0;
        } catch (const Error& error) {
          EXPECT_EQ(error.code(), Code::TimedOut);
        }
      }
    });
  }
  writers.clear();
  EXPECT_EQ(patient_writes, 1000);
  std::vector<WriteLimiter::Slot> all(3);
  for (WriteLimiter::Slot& slot : all) slot = limiter.enter("", 0, os::CancelScope().within(0s));
}

TEST(LimitedWrites, WaitForEachOtherWhileReadsDoNot) {
  std::latch released(1);
  ScriptedServer server([&](Exchange& exchange) {
    if (exchange.request().method == "POST") released.wait();
    exchange.reply(200, "ok");
  });
  Client client({.server = server.url()}, {.max_writes_in_flight = 2});
  std::vector<std::jthread> writers(3);
  for (std::jthread& writer : writers) writer = std::jthread([&] { client.send(any_write, {}); });
  EXPECT_TRUE(server.wait_for_requests(2));
  EXPECT_TRUE(eventually([&] { return client.has_write_backlog(); }));
  EXPECT_EQ(client.send({.path = "/read"}, {}), "ok");
  EXPECT_EQ(server.requests().size(), 3);
  released.count_down();
  EXPECT_TRUE(server.wait_for_requests(4));
}

TEST(LimitedWrites, HoldNoSlotWhileWaitingToRetry) {
  ScriptedServer server([](Exchange& exchange) {
    exchange.reply(exchange.request().number == 0 ? 429 : 201, "ok", {{"Retry-After", "50"}});
  });
  Client client({.server = server.url()}, {.max_writes_in_flight = 1});
  const std::jthread throttled([&](const std::stop_token& stop) {
    EXPECT_THAT([&] { client.send(any_write, os::CancelScope(stop)); }, fails(Code::Cancelled, ""));
  });
  ASSERT_TRUE(server.wait_for_requests(1));
  EXPECT_EQ(client.send(any_write, os::CancelScope().within(20s)), "ok");
}

TEST(LimitedWrites, BeforeWriteCanStopAnyAttemptAndSeesNoRead) {
  ScriptedServer server(
      [](Exchange& exchange) { exchange.reply(exchange.request().method == "POST" ? 429 : 200); });
  int asked = 0;
  int attempts = 0;
  Client client({.server = server.url()}, {.max_writes_in_flight = 1,
                                           .before_write =
                                               [&] {
                                                 if (++asked > 1)
                                                   throw Error(Code::Cancelled, "not the leader");
                                               },
                                           .on_attempt = [&](std::string_view, int) { ++attempts; },
                                           .retry_pause = 0s});
  for (int i = 0; i < 2; ++i) {
    EXPECT_THAT([&] { client.send(any_write, {}); }, fails(Code::Cancelled, "POST /write: not the leader"));
  }
  client.send({.path = "/read"}, {});
  EXPECT_EQ(asked, 3);
  EXPECT_EQ(attempts, 2);
  EXPECT_EQ(server.requests().size(), 2);
}

}  // namespace
}  // namespace davit::api
