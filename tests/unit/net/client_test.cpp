#include "net/client.hpp"

#include "net/dial.hpp"
#include "support/scripted_server.hpp"
#include "support/tcp_connection.hpp"

#include <davit/testing/checks.hpp>
#include <davit/text.hpp>

#include <fcntl.h>
#include <gmock/gmock.h>
#include <netinet/in.h>
#include <netinet/tcp.h>

#include <latch>
#include <random>
#include <thread>

namespace davit::net {
namespace {

using namespace std::chrono_literals;
using test::Exchange;
using test::fails;
using test::ScriptedServer;

const Request post{.method = "POST", .body = "data"};

void say_ok(Exchange& exchange) {
  exchange.reply(200, "ok");
}

/// Sends `bytes` whatever is asked, and closes.
test::Script raw(std::string bytes) {
  return [bytes = std::move(bytes)](Exchange& exchange) {
    exchange.send_raw(bytes);
    exchange.cut();
  };
}

Response ask(const ScriptedServer& server, const Request& request = {}, ClientOptions options = {}) {
  return Client(parse_url(server.url()), std::move(options)).send(request, {});
}

/// A port that is bound by this test, and on which nothing listens.
struct ClosedPort {
  test::BoundSocket bound = test::bind_loopback();
  Descriptor owner{bound.fd};
};

TEST(HttpClient, SendsARequestAndReadsItsResponse) {
  ScriptedServer server([](Exchange& exchange) { exchange.reply(418, "tea", {{"X-Kind", "green"}}); });
  const Response response =
      ask(server, {.method = "PUT", .target = "/a?b=c", .headers = {{"X-A", "1"}}, .body = "hi"});
  EXPECT_EQ(response.status, 418);
  EXPECT_EQ(response.body, "tea");
  EXPECT_EQ(find_header(response.headers, "x-kind"), "green");

  const test::Received seen = server.requests().at(0);
  EXPECT_EQ(concat(seen.method, " ", seen.target, " ", seen.body), "PUT /a?b=c hi");
  EXPECT_EQ(
      seen.headers,
      (test::Headers{{"host", concat("127.0.0.1:", server.port())}, {"x-a", "1"}, {"content-length", "2"}}));
}

TEST(HttpClient, HasTheStatedDefaults) {
  const ClientOptions options;
  EXPECT_EQ(options.connect_timeout, 30s);
  EXPECT_EQ(options.handshake_timeout, 10s);
  EXPECT_EQ(options.max_idle_connections, 25);
  EXPECT_EQ(options.idle_timeout, 90s);
}

TEST(HttpClient, RefusesARequestThatCouldBecomeTwo) {
  ScriptedServer server(say_ok);
  for (const Request& request : std::initializer_list<Request>{{.method = "GET /x"},
                                                               {.target = "/a b"},
                                                               {.target = "/a\r\nX: y"},
                                                               {.target = "a"},
                                                               {.headers = {{"X", "a\r\nY: b"}}},
                                                               {.headers = {{"X: y", "a"}}},
                                                               {.headers = {{"content-length", "0"}}}}) {
    EXPECT_THAT([&] { ask(server, request); }, fails(Code::Invalid, ""));
  }
  EXPECT_THAT(server.requests(), testing::IsEmpty());
}

TEST(HttpClient, CarriesLargeBodiesAndHeaders) {
  const std::string big(9 << 20, 'b');
  const std::string header(100'000, 'h');
  ScriptedServer server(
      [&](Exchange& exchange) { exchange.reply(200, exchange.request().body, {{"X", header}}); });
  const Response response = ask(server, {.method = "POST", .body = big});
  EXPECT_TRUE(response.body == big);
  EXPECT_TRUE(find_header(response.headers, "X") == header);
}

TEST(HttpClient, UnderstandsEveryWayToEndABody) {
  EXPECT_EQ(ask(ScriptedServer(raw("HTTP/1.0 200 OK\r\n\r\nto the end"))).body, "to the end");
  EXPECT_EQ(ask(ScriptedServer(raw("HTTP/1.1 204 No Content\r\n\r\n"))).status, 204);
  EXPECT_EQ(ask(ScriptedServer(raw("HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\n")), {.method = "HEAD"}).body,
            "");
  EXPECT_EQ(
      ask(ScriptedServer(raw("HTTP/1.1 100 Continue\r\n\r\nHTTP/1.1 200 OK\r\nContent-Length: 1\r\n\r\nx")))
          .body,
      "x");
}

TEST(HttpClient, ReadsAResponseSplitAnywhere) {
  const std::string_view wire =
      "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n3;x=y\r\none\r\nA\r\n two three\r\n0\r\nT: "
      "v\r\n\r\n";
  ScriptedServer server([&](Exchange& exchange) {
    const std::size_t at = exchange.request().number + 1;
    exchange.send_raw(wire.substr(0, at));
    // This lets the client read the first part alone. The test is valid even if it does not.
    exchange.closed(2ms);
    exchange.send_raw(wire.substr(at));
  });
  Client client(parse_url(server.url()));
  for (std::size_t at = 1; at < wire.size(); ++at) EXPECT_EQ(client.send({}, {}).body, "one two three") << at;
  EXPECT_EQ(server.requests().back().connection, 0);
}

TEST(HttpClient, ATruncatedOrMalformedAnswerIsAnError) {
  for (const char* wire :
       {"HTTP/1.1 200 OK\r\nContent-Le", "HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\nshort",
        "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n1\r\na\r\n"}) {
    EXPECT_THAT([&] { ask(ScriptedServer(raw(wire))); }, fails(Code::Unreachable, "middle of the response"))
        << wire;
  }
  EXPECT_THAT([] { ask(ScriptedServer(raw("SSH-2.0-OpenSSH\r\n\r\n"))); },
              fails(Code::Failed, "not valid HTTP"));
}

TEST(HttpClient, ADamagedAnswerGivesAResponseOrAnErrorAndNeverHangs) {
  ScriptedServer server([](Exchange& exchange) {
    std::mt19937 random(exchange.request().number);
    std::string wire = "HTTP/1.1 200 OK\r\nA: b\r\nTransfer-Encoding: chunked\r\n\r\n3\r\none\r\n0\r\n\r\n";
    wire[random() % wire.size()] = static_cast<char>(random() % 128);
    raw(wire)(exchange);
  });
  int refused = 0;
  for (int round = 0; round < 200; ++round) {
    try {
      ask(server);
    } catch (const Error& error) {
      EXPECT_THAT(error.code(), testing::AnyOf(Code::Failed, Code::Unreachable));
      ++refused;
    }
  }
  EXPECT_GT(refused, 50);
}

TEST(HttpClient, RefusesAnAnswerPastItsLimits) {
  const std::string chunked = "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n";
  for (const std::string& wire : {std::string("HTTP/1.1 200 OK\r\nContent-Length: 999999999999\r\n\r\n"),
                                  chunked + "5\r\nhello\r\n0\r\n\r\n"}) {
    EXPECT_THAT([&] { ask(ScriptedServer(raw(wire)), {}, {.max_body_bytes = 4}); },
                fails(Code::Failed, "longer than 4 bytes"));
  }
  EXPECT_EQ(ask(ScriptedServer(say_ok), {}, {.max_body_bytes = 2}).body, "ok");
  const std::string endless(1 << 20, 'x');
  EXPECT_THAT([&] { ask(ScriptedServer(raw("HTTP/1.1 200 OK\r\nX: " + endless))); },
              fails(Code::Failed, "headers are longer"));
  // Each read ends one byte into a line, after which Beast starts counting again.
  std::string many_lines = "HTTP/1.1 200 0123456789abcdef\r\n";
  while (many_lines.size() < 300'000) many_lines += "X: 0123456789abcdef0123456789a\r\n";
  EXPECT_THAT([&] { ask(ScriptedServer(raw(many_lines + "\r\n"))); },
              fails(Code::Failed, "headers are longer"));
  // Newer versions of Beast have their own, lower limit on a chunk's extensions.
  EXPECT_THAT(
      [&] { ask(ScriptedServer(raw(chunked + "1;" + endless))); },
      testing::AnyOf(fails(Code::Failed, "headers are longer"), fails(Code::Failed, "bad chunk extension")));
}

TEST(HttpClient, HearsARefusalThatComesBeforeTheBodyIsSent) {
  ScriptedServer server(say_ok, {.on_connect = [](Exchange& exchange) {
                          exchange.read_raw(1);
                          exchange.reply(413);
                          exchange.cut();
                        }});
  const std::string body(16 << 20, 'x');
  Client client(parse_url(server.url()));
  EXPECT_EQ(client.send({.method = "POST", .body = body}, os::CancelScope().within(20s)).status, 413);
}

TEST(HttpClient, SaysWhyItCannotConnect) {
  const ClosedPort closed;
  const std::string authority = concat("127.0.0.1:", closed.bound.port);
  EXPECT_THAT([&] { Client(parse_url("http://" + authority)).send(post, {}); },
              fails(Code::Unreachable, "cannot connect to " + authority + ": Connection refused"));
}

TEST(HttpClient, ResolvesNamesAndTriesEveryAddress) {
  ScriptedServer server(say_ok);
  EXPECT_EQ(Client(parse_url(concat("http://localhost:", server.port()))).send({}, {}).body, "ok");

  const ClosedPort closed;
  const auto socket = connect_to_any(
      {resolve("127.0.0.1", closed.bound.port, {}).at(0), resolve("127.0.0.1", server.port(), {}).at(0)}, {});
  socket->write("GET /second HTTP/1.1\r\n\r\n", {});
  ASSERT_TRUE(server.wait_for_requests(2));
  EXPECT_EQ(server.requests()[1].path, "/second");
}

TEST(HttpClient, ItsSocketsNoticeADeadPeerIn45SecondsAndAreNotInherited) {
  ScriptedServer server(say_ok);
  Client client(parse_url(server.url()));
  client.send({}, {});
  int fd = 3;
  for (; fd < 1024; ++fd) {
    sockaddr_in peer{};
    socklen_t size = sizeof peer;
    if (::getpeername(fd, reinterpret_cast<sockaddr*>(&peer), &size) == 0 &&
        ntohs(peer.sin_port) == server.port())
      break;
  }
  const auto option = [&](int level, int name) {
    int value = 0;
    socklen_t size = sizeof value;
    ::getsockopt(fd, level, name, &value, &size);
    return value;
  };
  EXPECT_EQ(::fcntl(fd, F_GETFD), FD_CLOEXEC);
  EXPECT_TRUE(option(IPPROTO_TCP, TCP_NODELAY) && option(SOL_SOCKET, SO_KEEPALIVE));
  EXPECT_EQ(option(IPPROTO_TCP, TCP_KEEPIDLE) +
                option(IPPROTO_TCP, TCP_KEEPCNT) * option(IPPROTO_TCP, TCP_KEEPINTVL),
            45);
  EXPECT_EQ(option(IPPROTO_TCP, TCP_USER_TIMEOUT), 45'000);
}

TEST(HttpClient, CancellationWakesARequestThatWaits) {
  for (const auto& [request, code] :
       {std::pair{Request{}, Code::Cancelled}, std::pair{post, Code::OutcomeUnknown}}) {
    std::stop_source stop;
    ScriptedServer server([&](Exchange& exchange) {
      stop.request_stop();
      exchange.hang();
    });
    Client client(parse_url(server.url()));
    const Request& sent = request;
    EXPECT_THAT([&] { client.send(sent, os::CancelScope(stop.get_token())); }, fails(code, "cancelled"));
    EXPECT_TRUE(server.wait_for_open_connections(0));
  }
}

TEST(HttpClient, AWriteThatWasNeverSentHasAKnownOutcome) {
  ScriptedServer server(say_ok);
  std::stop_source stop;
  Request request = post;
  request.before_send = [&] { stop.request_stop(); };
  EXPECT_THAT([&] { Client(parse_url(server.url())).send(request, os::CancelScope(stop.get_token())); },
              fails(Code::Cancelled, "cancelled"));
  EXPECT_THAT(server.requests(), testing::IsEmpty());
}

TEST(Pool, ReusesAConnectionUnlessTheServerEndsIt) {
  ScriptedServer server([](Exchange& exchange) {
    exchange.reply(200, "", {{"Connection", exchange.request().number == 1 ? "close" : "keep-alive"}});
  });
  Client client(parse_url(server.url()));
  for (int i = 0; i < 3; ++i) client.send(post, {});
  EXPECT_EQ(server.requests()[1].connection, 0);
  EXPECT_EQ(server.requests()[2].connection, 1);
}

TEST(Pool, DoesNotTakeStrayBytesForTheNextAnswer) {
  ScriptedServer server([](Exchange& exchange) {
    exchange.send_raw("HTTP/1.1 200 OK\r\nContent-Length: 0\r\n\r\nHTTP/1.1 408 Timeout\r\n\r\n");
  });
  Client client(parse_url(server.url()));
  client.send({}, {});
  EXPECT_EQ(client.send({}, {}).status, 200);
  EXPECT_EQ(server.requests()[1].connection, 1);
}

TEST(Pool, RepeatsAGetAtOnceIfThePooledConnectionDiesUnderIt) {
  ScriptedServer server([](Exchange& exchange) {
    if (exchange.request().number != 1) say_ok(exchange);
  });
  Client client(parse_url(server.url()));
  client.send({}, {});
  EXPECT_EQ(client.send({}, {}).body, "ok");
  EXPECT_EQ(server.requests().at(2).connection, 1);
}

TEST(Pool, LimitsIdleConnectionsButNotBusyOnes) {
  std::latch all_here(6);
  ScriptedServer server([&](Exchange& exchange) {
    all_here.arrive_and_wait();
    say_ok(exchange);
  });
  Client client(parse_url(server.url()), {.max_idle_connections = 2});
  std::vector<std::jthread> callers(6);
  for (std::jthread& caller : callers) caller = std::jthread([&] { client.send({}, {}); });
  callers.clear();
  EXPECT_TRUE(server.wait_for_open_connections(2));
}

TEST(Pool, DropsAConnectionThatHasBeenIdleTooLong) {
  ScriptedServer server(say_ok);
  Client client(parse_url(server.url()), {.idle_timeout = 0s});
  client.send({}, {});
  client.send({}, {});
  EXPECT_EQ(server.requests()[1].connection, 1);
  EXPECT_TRUE(server.wait_for_open_connections(1));
}

TEST(Pool, AnAsyncStreamAlsoDropsAConnectionThatHasBeenIdleTooLong) {
  ScriptedServer server(say_ok);
  Client client(parse_url(server.url()), {.idle_timeout = 0s});
  client.send({}, {});
  EXPECT_EQ(client.open_async({}, {})->read_all(2, {}), "ok");
  EXPECT_TRUE(server.wait_for_open_connections(0));
}

TEST(HttpStream, GivesBytesAsTheyComeWithNoLimitAndOutlivesItsClient) {
  std::latch first_read(1);
  ScriptedServer server([&](Exchange& exchange) {
    exchange.start_chunked();
    exchange.send_chunk("1");
    first_read.wait();
    for (int i = 0; i < 10; ++i) exchange.send_chunk(std::string(1 << 20, 'x'));
  });
  const auto stream = Client(parse_url(server.url()), {.max_body_bytes = 4}).open({}, {});
  EXPECT_EQ(stream->head().status, 200);
  EXPECT_EQ(stream->read({}), "1");
  first_read.count_down();
  std::size_t total = 0;
  while (const std::size_t count = stream->read({}).size()) total += count;
  EXPECT_EQ(total, 10 << 20);
  EXPECT_EQ(stream->read({}), "");
}

}  // namespace
}  // namespace davit::net
