#include "api/write_gate.hpp"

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

/// The indexes of `writes`, which queue in that order behind one slot, in the order that they get it.
std::string order_of(const std::vector<std::pair<std::string, int>>& writes) {
  WriteGate gate(1, 1h);
  std::string order;
  std::vector<std::jthread> writers;
  WriteGate::Slot held = gate.enter("", 0, {});
  for (std::size_t i = 0; i < writes.size(); ++i) {
    writers.emplace_back([&, i] {
      const WriteGate::Slot slot = gate.enter(writes[i].first, writes[i].second, {});
      order += std::to_string(i);
    });
    EXPECT_TRUE(eventually([&] { return gate.waiting() == i + 1; }));
  }
  held.reset();
  writers.clear();
  return order;
}

TEST(WriteGate, WithinAFlowPriorityGoesFirstAndThenArrival) {
  EXPECT_EQ(order_of({{"a", 0}, {"a", -5}, {"a", 9}, {"a", 0}, {"a", 9}}), "24031");
}

TEST(WriteGate, FlowsTakeTurnsWhateverTheirPriorities) {
  EXPECT_EQ(order_of({{"a", 9}, {"a", 9}, {"a", 9}, {"b", 0}, {"b", 0}, {"c", -9}}), "035142");
}

TEST(WriteGate, AWriteThatOthersDependOnNeitherWaitsNorFreesAPlace) {
  WriteGate gate(1, 1h);
  const WriteGate::Slot held = gate.enter("a", 0, {});
  EXPECT_EQ(gate.enter("a", WriteGate::at_once, os::CancelScope().within(1ms)), nullptr);
  EXPECT_THAT([&] { return gate.enter("a", WriteGate::at_once - 1, os::CancelScope().within(1ms)); },
              fails(Code::TimedOut, "other writes"));
}

TEST(WriteGate, AStalledWriteHoldsUpOnlyItsOwnFlow) {
  WriteGate gate(1, 5ms);
  const WriteGate::Slot stalled = gate.enter("a", 0, {});
  EXPECT_TRUE(gate.enter("b", 0, os::CancelScope().within(test::default_patience)));
  EXPECT_THAT([&] { return gate.enter("a", 0, os::CancelScope().within(20ms)); },
              fails(Code::TimedOut, "other writes"));
}

TEST(WriteGate, AWaiterWhoseScopeEndsLeavesTheQueue) {
  WriteGate gate(1, 1h);
  WriteGate::Slot held = gate.enter("a", 0, {});
  EXPECT_THAT([&] { return gate.enter("a", 0, os::CancelScope().within(1ms)); },
              fails(Code::TimedOut, "other writes"));
  std::jthread waiter([&](const std::stop_token& stop) {
    EXPECT_THAT([&] { return gate.enter("b", 0, os::CancelScope(stop)); },
                fails(Code::Cancelled, "other writes"));
  });
  EXPECT_TRUE(eventually([&] { return gate.waiting() == 1; }));
  waiter = {};
  EXPECT_EQ(gate.waiting(), 0);
  held.reset();
  EXPECT_TRUE(gate.enter("c", 0, os::CancelScope().within(0s)));
}

TEST(WriteGate, ABacklogIsRememberedForASecond) {
  WriteGate gate(1, 1h);
  WriteGate::Slot held = gate.enter("", 0, {});
  EXPECT_FALSE(gate.has_backlog(os::Clock::now()));
  std::jthread waiter([&] { return gate.enter("", 0, {}); });
  EXPECT_TRUE(eventually([&] { return gate.has_backlog(os::Clock::now() + 1h); }));
  const os::Instant before = os::Clock::now();
  held.reset();
  waiter.join();
  EXPECT_TRUE(gate.has_backlog(before + 999ms));
  EXPECT_FALSE(gate.has_backlog(os::Clock::now() + 1s));
}

TEST(WriteGate, NoLimitMeansNoWait) {
  WriteGate gate(0);
  std::vector<WriteGate::Slot> slots(100);
  for (WriteGate::Slot& slot : slots) slot = gate.enter("", 0, os::CancelScope().within(0s));
  EXPECT_FALSE(gate.has_backlog(os::Clock::now()));
}

TEST(WriteGate, AHundredWritersNeitherPassTheLimitNorLoseASlot) {
  WriteGate gate(3);
  std::atomic<int> inside = 0;
  std::atomic<int> patient_writes = 0;
  std::vector<std::jthread> writers(100);
  for (int i = 0; std::jthread & writer : writers) {
    writer = std::jthread([&, id = i++] {
      const bool patient = id % 2 == 0;
      for (int round = 0; round < 20; ++round) {
        try {
          const auto slot =
              gate.enter(concat(id % 5), round % 3, os::CancelScope().within(patient ? 1h : 1us * id));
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
  std::vector<WriteGate::Slot> all(3);
  for (WriteGate::Slot& slot : all) slot = gate.enter("", 0, os::CancelScope().within(0s));
}

TEST(GatedWrites, WaitForEachOtherWhileReadsDoNot) {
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

TEST(GatedWrites, HoldNoSlotWhileWaitingToRetry) {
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

TEST(GatedWrites, TheHookCanStopAnyAttemptAndSeesNoRead) {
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
