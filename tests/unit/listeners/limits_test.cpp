// Tests what a port refuses, and its TLS.

#include "fixture.hpp"
#include "listeners/memory_budget.hpp"
#include "net/client.hpp"
#include "support/certificates.hpp"

#include <davit/testing/scratch.hpp>

#include <csignal>
#include <future>
#include <list>

namespace davit::listeners {
namespace {

using Limits = PortTest;

Decision say_ok(Request& /*request*/) {
  return Answer{.body = "ok"};
}

TEST_F(Limits, BadOrUnfinishedRequestsAreRefusedUnseenWhileOthersAreServed) {
  serve(say_ok,
        {.max_body_bytes = 4, .header_timeout = 300ms, .idle_timeout = 300ms, .transfer_timeout = 300ms});
  const std::vector<std::pair<std::string, std::string>> cases{
      {get("/", "Content-Length: 4\r\nTransfer-Encoding: chunked\r\n") + "0\r\n\r\n" + get("/"), "400"},
      {get("/", concat("Cookie: ", std::string(100'000, 'x'), "\r\n")), "431"},
      {get("/", "Content-Length: 5\r\nExpect: 100-continue\r\n"), "413"},
      {get("/", "Transfer-Encoding: chunked\r\n") + "3\r\nabc\r\n3\r\nabc\r\n0\r\n\r\n", "413"},
      {"GET / HTTP/1.1\r\nHost: never finished", "408"},
      {get("/", "Content-Length: 4\r\n") + "ab", "408"}};
  TcpConnection silent = connect();
  std::list<std::future<void>> refusals;
  for (const auto& one : cases) {
    refusals.push_back(std::async([&] {
      TcpConnection client = connect();
      client.write(one.first);
      EXPECT_THAT(read_response(client), StartsWith(one.second + R"( {"detail":")"));
      EXPECT_EQ(read_to_end(client), "");
    }));
  }
  EXPECT_EQ(ask(get("/good")), "200 ok");
  refusals.clear();
  EXPECT_EQ(read_to_end(silent), "");
  EXPECT_THAT(ends(), ElementsAre("/good 200"));
  EXPECT_TRUE(eventually([&] { return port.statistics().requests[4]; }, cases.size()));
}

TEST_F(Limits, TheBodyOfAnAnsweredRequestIsNeverTakenForTheNextRequest) {
  serve(say_ok);
  const std::string hidden = get("/hidden");
  TcpConnection client = connect();
  client.write(concat(get("/whole", concat("Content-Length: ", hidden.size(), "\r\n")), hidden,
                      get("/unfinished", "Content-Length: 1000\r\n"), hidden));
  EXPECT_EQ(read_response(client), "200 ok");
  EXPECT_THAT(read_to_end(client), EndsWith("Connection: close\r\n\r\nok"));
  EXPECT_THAT(ends(), ElementsAre("/whole 200", "/unfinished 200"));
}

TEST_F(Limits, AtTheConnectionLimitAnIdleOneMakesRoomAndABusyOneDoesNot) {
  serve([](Request&) { return Hold{.timeout = 1min}; }, {.max_body_bytes = 9, .max_connections = 2});
  TcpConnection busy = connect();
  busy.write(get("/"));
  ASSERT_TRUE(holds(1));
  TcpConnection unfinished = connect();
  unfinished.write(get("/", "Content-Length: 9\r\nExpect: 100-continue\r\n"));
  ASSERT_EQ(unfinished.read_until("\r\n\r\n"), "HTTP/1.1 100 Continue");
  TcpConnection newer = connect();
  newer.write(get("/"));
  ASSERT_TRUE(holds(2));
  EXPECT_TRUE(unfinished.closed(20s));

  TcpConnection refused = connect();
  EXPECT_EQ(read_response(refused), R"(503 {"detail":"The server has too many connections."})");
  EXPECT_EQ(port.statistics().held, 2);
  EXPECT_EQ(port.statistics().dropped_connections, 2);
}

TEST(MemoryBudget, SlowTransfersLeaveRoomForRequestsAndSmallOnesAlwaysFit) {
  using enum MemoryBudget::Purpose;
  MemoryBudget budget(300'000);
  MemoryBudget::Share transfer(budget);
  MemoryBudget::Share request(budget);
  EXPECT_TRUE(transfer.resize(100'000, Speed));
  EXPECT_FALSE(transfer.resize(100'001, Speed));
  {
    MemoryBudget::Share large(budget);
    EXPECT_TRUE(large.resize(200'000, Necessary));
    EXPECT_FALSE(request.resize(MemoryBudget::always_allowed + 1, Necessary));
    EXPECT_TRUE(request.resize(MemoryBudget::always_allowed, Necessary));
  }
  EXPECT_TRUE(request.resize(200'000, Necessary));
}

TEST_F(Limits, TlsLimitsHandshakesAndFollowsOnlyACertificateThatIsWhole) {
  ASSERT_NE(std::signal(SIGPIPE, SIG_IGN), SIG_ERR);
  const test::Scratch directory;
  const auto install = [&](const test::Certificate& authority) {
    const test::ServerIdentity identity = authority.server();
    directory.write("tls.crt", identity.certificates);
    directory.write("tls.key", identity.key);
  };
  const test::ScriptedServer backend([](test::Exchange& exchange) {
    exchange.reply(200, exchange.request().header("x-forwarded-proto") + exchange.request().body);
  });
  const std::string body(3'000'000, 'x');
  const auto is_served_to = [&](const test::Certificate& authority) {
    net::Client client(net::parse_url(concat("https://127.0.0.1:", port.number())),
                       {.tls = {.ca_certs = authority.pem}});
    return client.send({.method = "POST", .target = "/", .body = body}, {}).body == "https" + body;
  };
  const auto start = [&] {
    proxy_to(backend.port(), 30s, {.cert_dir = directory.path(), .max_handshakes = 2});
  };
  EXPECT_THAT(test::error_from(start).what(), HasSubstr("tls.crt"));

  const test::Certificate first = test::Certificate::root("first");
  install(first);
  start();
  EXPECT_TRUE(is_served_to(first));
  const TcpConnection oldest_handshake = connect();
  const TcpConnection newer_handshake = connect();
  EXPECT_TRUE(is_served_to(first));
  EXPECT_TRUE(oldest_handshake.closed(0ms));
  EXPECT_FALSE(newer_handshake.closed(0ms));
  EXPECT_EQ(ask(get("/plain")), "no length in: ");
  directory.write("tls.key", "half written");
  port.refresh_certificate();
  EXPECT_TRUE(is_served_to(first));

  const test::Certificate second = test::Certificate::root("second");
  install(second);
  port.refresh_certificate();
  EXPECT_TRUE(is_served_to(second));
}

}  // namespace
}  // namespace davit::listeners
