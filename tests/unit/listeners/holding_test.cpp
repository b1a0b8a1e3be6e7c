// Tests held requests, handlers on worker threads, and the replacement of a handler.

#include "fixture.hpp"
#include "listeners/port_set.hpp"
#include "telemetry/metrics.hpp"

#include <atomic>
#include <future>
#include <latch>
#include <system_error>

namespace davit::listeners {
namespace {

using Holding = PortTest;

Decision hold_until_released(Request& request) {
  request.tag = request.head.target;
  if (request.stage == Stage::Released) return Answer{.body = request.note};
  request.note = "noted";
  const Key key{.name = request.tag};
  return Hold{{key, key, {.name = "all"}}, 1min};
}

TEST_F(Holding, AReleaseReachesOnlyTheRequestsThatWaitForItsKey) {
  serve(hold_until_released);
  TcpConnection first = connect();
  TcpConnection second = connect();
  TcpConnection third = connect();
  first.write(get("/a"));
  second.write(get("/a"));
  third.write(get("/b"));
  ASSERT_TRUE(holds(3));
  EXPECT_EQ(port.open_tags().all(), (OpenTags::Counts{{"/a", 2}, {"/b", 1}}));

  port.release({.name = "/a"});
  EXPECT_EQ(read_response(first), "200 noted");
  EXPECT_EQ(read_response(second), "200 noted");
  EXPECT_EQ(port.statistics().held, 1);
  port.release({.name = "all"});
  EXPECT_EQ(read_response(third), "200 noted");
  EXPECT_TRUE(eventually([&] { return port.open_tags().all(); }, testing::IsEmpty()));
}

TEST_F(Holding, TheHandlerIsAskedAgainAtTheTimeout) {
  serve([](Request& request) -> Decision {
    if (request.stage == Stage::Arrived) return Hold{.timeout = 50ms};
    return Answer{.body = os::Clock::now() - request.arrived >= 50ms ? "on time" : "early"};
  });
  EXPECT_EQ(ask(get("/")), "200 on time");
}

TEST_F(Holding, PastTheLimitRequestsAreRefusedUntilAClientLeaves) {
  serve(hold_until_released, {.max_held = 1});
  TcpConnection first = connect();
  first.write(get("/a", "Content-Length: 2\r\n") + "hi");
  ASSERT_TRUE(holds(1));
  EXPECT_EQ(ask(get("/b")), R"(503 {"detail":"Too many requests are waiting."})");
  first.shut();
  EXPECT_TRUE(holds(0));
  EXPECT_THAT(ends(), testing::UnorderedElementsAre("/b 503", "/a 0"));
}

TEST_F(Holding, ARequestWithAnUnreadBodyIsDroppedIfItsClientHasLeft) {
  serve(hold_until_released);
  TcpConnection client = connect();
  client.write(get("/a", "Content-Length: 30000\r\n") + std::string(30'000, 'x'));
  ASSERT_TRUE(holds(1));
  client.shut();
  port.release({.name = "/a"});
  EXPECT_TRUE(eventually([&] { return ends(); }, ElementsAre("/a 0")));
}

TEST_F(Holding, AReleaseIsNotMissedWhileAWorkerDecides) {
  const auto release_and_then_hold = [this](Request& request) {
    if (request.stage == Stage::Arrived) port.release({.name = "all"});
    return hold_until_released(request);
  };
  serve(release_and_then_hold, {}, false);
  EXPECT_EQ(ask(get("/")), "200 noted");
}

TEST_F(Holding, AHandlerThatBlocksDelaysNoOtherRequest) {
  std::latch other_answered(1);
  serve(
      [&](Request& request) {
        if (request.head.target == "/slow") other_answered.wait();
        return Answer{.body = request.body};
      },
      {.max_body_bytes = 10}, false);
  TcpConnection slow = connect();
  slow.write(get("/slow", "Transfer-Encoding: chunked\r\n") + "1\r\na\r\n1\r\nb\r\n0\r\n\r\n");
  EXPECT_EQ(ask(get("/", "Content-Length: 1\r\n") + "c"), "200 c");
  other_answered.count_down();
  EXPECT_EQ(read_response(slow), "200 ab");
  attachment = {};
}

TEST_F(Holding, TheNextHandlerGetsTheHeldRequestsAndThoseThatCameInBetween) {
  serve(hold_until_released);
  TcpConnection held = connect();
  held.write(get("/held"));
  ASSERT_TRUE(holds(1));
  attachment = {};
  TcpConnection between = connect();
  between.write(get("/between"));
  EXPECT_FALSE(between.closed(50ms));

  serve([](Request& request) { return Answer{.body = "new " + request.note}; });
  EXPECT_EQ(read_response(held), "200 new noted");
  EXPECT_EQ(read_response(between), "200 new ");
}

TEST_F(Holding, NoRequestIsLostWhileHandlersOnWorkersAreReplaced) {
  const auto answer = [](Request&) { return Answer{.body = "ok"}; };
  serve(answer, {}, false);
  auto client = std::async([this] {
    TcpConnection connection = connect();
    int answered = 0;
    while (answered < 300 && connection.write(get("/")) && read_response(connection) == "200 ok") ++answered;
    return answered;
  });
  while (client.wait_for(1ms) == std::future_status::timeout) serve(answer, {}, false);
  EXPECT_EQ(client.get(), 300);
}

TEST(PortSet, APortStaysOpenForTheNextHolderAndClosesWithNone) {
  telemetry::Metrics metrics;
  PortSet ports(metrics);
  const config::Listen address{.host = "127.0.0.1"};
  std::shared_ptr<Port> port = ports.open("one", address);
  const std::uint16_t number = port->number();
  EXPECT_NE(ports.open("two", address)->number(), number);
  const auto hold = [](Request& request, const os::CancelScope&) { return hold_until_released(request); };
  os::Cleanup attachment = port->attach({}, {true, hold});
  TcpConnection client = TcpConnection::connect(number);
  client.write(get("/"));
  EXPECT_TRUE(eventually([&] { return metrics.render(); }, HasSubstr(R"(held_requests{listener="one"} 1)")));

  attachment = {};
  port = nullptr;
  EXPECT_EQ(ports.open("one", address)->number(), number);
  ports.supervise();
  EXPECT_THAT(read_response(client), StartsWith("503 "));
  EXPECT_THROW(TcpConnection::connect(number), std::system_error);
  EXPECT_THAT(metrics.render(), testing::Not(HasSubstr("davit_listener")));
}

TEST(PortSet, DrainingWaitsForOpenRequestsAndClosesTheirConnections) {
  telemetry::Metrics metrics;
  PortSet ports(metrics);
  const std::shared_ptr<Port> port = ports.open("one", {.host = "127.0.0.1"});
  std::atomic<bool> may_answer = false;
  const auto decide = [&](Request&, const os::CancelScope&) -> Decision {
    if (may_answer) return Answer{};
    return Hold{.timeout = 5ms};
  };
  const os::Cleanup attachment = port->attach({}, {true, decide});
  TcpConnection idle = TcpConnection::connect(port->number());
  TcpConnection client = TcpConnection::connect(port->number());
  client.write(get("/"));
  ASSERT_TRUE(eventually([&] { return port->statistics().held; }, 1U));

  auto drained = std::async([&] { ports.drain(0s, os::CancelScope().within(1min)); });
  EXPECT_TRUE(idle.closed(20s));
  EXPECT_EQ(drained.wait_for(50ms), std::future_status::timeout);
  may_answer = true;
  EXPECT_EQ(read_to_end(client), "HTTP/1.1 200 OK\r\nContent-Length: 0\r\nConnection: close\r\n\r\n");
  client.shut();
  EXPECT_EQ(drained.wait_for(20s), std::future_status::ready);
}

}  // namespace
}  // namespace davit::listeners
