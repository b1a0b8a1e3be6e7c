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
std::string order_of(const std::vector<std::pair<Flow, int>>& writes) {
  WriteLimiter limiter(1, 1h);
  std::string order;
  std::vector<std::jthread> writers;
  WriteLimiter::Slot held = limiter.enter({}, 0, {});
  for (std::size_t i = 0; i < writes.size(); ++i) {
    writers.emplace_back([&, i] {
      const WriteLimiter::Slot slot = limiter.enter(writes[i].first, writes[i].second, {});
      order += std::to_string(i);
    });
    EXPECT_TRUE(eventually([&] { return limiter.status().normal.waiting == i + 1; }));
  }
  held = {};
  writers.clear();
  return order;
}

bool has_room(WriteLimiter& limiter, const Flow& flow) {
  try {
    const WriteLimiter::Slot slot = limiter.enter(flow, 0, os::CancelScope().within(0s));
    return true;
  } catch (const Error&) {
    return false;
  }
}

TEST(WriteLimiter, WithinAFlowPriorityGoesFirstAndThenArrival) {
  EXPECT_EQ(order_of({{{"a"}, 0}, {{"a"}, -5}, {{"a"}, 9}, {{"a"}, 0}, {{"a"}, 9}}), "24031");
}

TEST(WriteLimiter, FlowsAreQueuedFairlyWhateverTheirPriorities) {
  EXPECT_EQ(order_of({{{"a"}, 9}, {{"a"}, 9}, {{"a"}, 9}, {{"b"}, 0}, {{"b"}, 0}, {{"c"}, -9}}), "035142");
}

TEST(WriteLimiter, APluginsShareIsDividedAmongItsNamespaces) {
  EXPECT_EQ(order_of({{{"a", "x"}, 9},
                      {{"a", "x"}, 9},
                      {{"a", "y"}, 0},
                      {{"a", "z"}, 0},
                      {{"b", "x"}, 0},
                      {{"b", "x"}, 0}}),
            "042531");
}

TEST(WriteLimiter, AWriteThatOthersDependOnNeitherWaitsNorFreesASlot) {
  WriteLimiter limiter(1, 1h);
  const WriteLimiter::Slot held = limiter.enter({"a"}, 0, {});
  static_cast<void>(limiter.enter({"a"}, WriteLimiter::unlimited_priority, os::CancelScope().within(1ms)));
  EXPECT_THAT(
      [&] {
        return limiter.enter({"a"}, WriteLimiter::unlimited_priority - 1, os::CancelScope().within(1ms));
      },
      fails(Code::TimedOut, "other writes"));
}

TEST(WriteLimiter, AStalledWriteBlocksNoOtherPluginOrNamespace) {
  WriteLimiter limiter(1, 5ms);
  const WriteLimiter::Slot stalled = limiter.enter({"a", "stuck"}, 0, {});
  for (const Flow& flow : {Flow{"b", "stuck"}, Flow{"a", "healthy"}})
    EXPECT_NO_THROW(
        static_cast<void>(limiter.enter(flow, 0, os::CancelScope().within(test::default_patience))));
  EXPECT_THAT([&] { return limiter.enter({"a", "stuck"}, 0, os::CancelScope().within(20ms)); },
              fails(Code::TimedOut, "other writes"));
}

TEST(WriteLimiter, AStalledFlowsNextWritesDelayNobodyAndAreNobodyElsesBacklog) {
  WriteLimiter limiter(1, 200ms);
  const Flow stuck{"a", "stuck"};
  const Flow healthy{"a", "healthy"};
  WriteLimiter::Slot slot = limiter.enter(stuck, 0, {});
  ASSERT_TRUE(eventually([&] { return has_room(limiter, healthy); }));
  slot = {};

  // The flow has been idle, and its new write has not stalled yet.
  slot = limiter.enter(stuck, 0, {});
  EXPECT_TRUE(has_room(limiter, healthy));
  const std::jthread waiter([&] { return limiter.enter(stuck, 0, {}); });
  EXPECT_TRUE(eventually([&] { return limiter.status().stalled.waiting; }, 1U));
  EXPECT_TRUE(limiter.has_backlog(stuck, os::Clock::now() + 1s));
  EXPECT_FALSE(limiter.has_backlog(healthy, os::Clock::now() + 1s));
  slot = {};
}

TEST(WriteLimiter, AFlowThatStalledOnceGoesOnBesideAStuckOneAndThenRecovers) {
  WriteLimiter limiter(2, 50ms);
  const Flow slow{"a", "slow"};
  const WriteLimiter::Slot first = limiter.enter({"a", "stuck"}, 0, {});
  const WriteLimiter::Slot second = limiter.enter({"a", "stuck"}, 0, {});
  {
    const WriteLimiter::Slot slot = limiter.enter(slow, 0, {});
    ASSERT_TRUE(
        eventually([&] { return has_room(limiter, {"b"}) && limiter.status().stalled.in_flight == 3; }));
  }
  EXPECT_TRUE(eventually([&] {
    const WriteLimiter::Slot slot = limiter.enter(slow, 0, os::CancelScope().within(test::default_patience));
    return limiter.status().normal.in_flight == 1;
  }));
}

TEST(WriteLimiter, AWaiterWhoseScopeEndsLeavesTheQueue) {
  WriteLimiter limiter(1, 1h);
  WriteLimiter::Slot held = limiter.enter({"a"}, 0, {});
  EXPECT_THAT([&] { return limiter.enter({"a"}, 0, os::CancelScope().within(1ms)); },
              fails(Code::TimedOut, "other writes"));
  std::jthread waiter([&](const std::stop_token& stop) {
    EXPECT_THAT([&] { return limiter.enter({"b"}, 0, os::CancelScope(stop)); },
                fails(Code::Cancelled, "other writes"));
  });
  EXPECT_TRUE(eventually([&] { return limiter.status().normal.waiting == 1; }));
  waiter = {};
  EXPECT_EQ(limiter.status().normal.waiting, 0);
  held = {};
  EXPECT_TRUE(has_room(limiter, {"c"}));
}

TEST(WriteLimiter, ABacklogIsRememberedForASecond) {
  WriteLimiter limiter(1, 1h);
  WriteLimiter::Slot held = limiter.enter({}, 0, {});
  EXPECT_FALSE(limiter.has_backlog({}, os::Clock::now()));
  std::jthread waiter([&] { return limiter.enter({}, 0, {}); });
  EXPECT_TRUE(eventually([&] { return limiter.has_backlog({}, os::Clock::now() + 1h); }));
  const os::Instant before = os::Clock::now();
  held = {};
  waiter.join();
  EXPECT_TRUE(limiter.has_backlog({}, before + 999ms));
  EXPECT_FALSE(limiter.has_backlog({}, os::Clock::now() + 1s));
}

TEST(WriteLimiter, NoLimitMeansNoWait) {
  WriteLimiter limiter(0);
  std::vector<WriteLimiter::Slot> slots(100);
  for (WriteLimiter::Slot& slot : slots) slot = limiter.enter({}, 0, os::CancelScope().within(0s));
  EXPECT_FALSE(limiter.has_backlog({}, os::Clock::now()));
}

TEST(WriteLimiter, AHundredWritersNeitherPassTheLimitNorLoseASlot) {
  WriteLimiter limiter(3, 1h);
  std::atomic<int> inside = 0;
  std::atomic<int> patient_writes = 0;
  std::vector<std::jthread> writers(100);
  for (int i = 0; std::jthread & writer : writers) {
    writer = std::jthread([&, id = i++] {
      const bool patient = id % 2 == 0;
      for (int round = 0; round < 20; ++round) {
        try {
          const auto slot = limiter.enter({concat(id % 5), concat(id % 3)}, round % 3,
                                          os::CancelScope().within(patient ? 1h : 1us * id));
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
  for (WriteLimiter::Slot& slot : all) slot = limiter.enter({}, 0, os::CancelScope().within(0s));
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
  EXPECT_TRUE(eventually([&] { return client.write_limiter().has_backlog({}, os::Clock::now()); }));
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

TEST(LimitedWrites, OnlyA429AboutLoadLowersTheLimitAndNeverAFixedOne) {
  const auto limit_after = [](const std::string& body, std::optional<std::size_t> fixed) {
    ScriptedServer server(
        [&](Exchange& exchange) { exchange.reply(exchange.request().number == 0 ? 429 : 201, body); });
    Client client({.server = server.url()}, {.max_writes_in_flight = fixed, .retry_pause = 0s});
    client.send(any_write, {});
    return client.write_limiter().limit_for({});
  };
  EXPECT_EQ(limit_after("Too many requests, please try again later.", std::nullopt), 1);
  EXPECT_EQ(limit_after("Too many requests, please try again later.", 5), 5);
  EXPECT_EQ(limit_after(R"({"kind":"Status","message":"Cannot evict pod"})", std::nullopt),
            AdaptiveLimit::initial);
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
