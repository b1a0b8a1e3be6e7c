#include "net/server.hpp"

#include "net/client.hpp"
#include "support/certificates.hpp"
#include "support/tcp_connection.hpp"

#include <davit/descriptor.hpp>
#include <davit/testing/checks.hpp>
#include <davit/text.hpp>

#include <gmock/gmock.h>

#include <array>
#include <atomic>
#include <future>
#include <latch>
#include <system_error>
#include <thread>

namespace davit::net {
namespace {

using namespace std::chrono_literals;
using test::TcpConnection;
using testing::EndsWith;
using testing::HasSubstr;
using testing::StartsWith;

const ServerOptions loopback{.host = "127.0.0.1"};
constexpr std::string_view last_get = "GET /last HTTP/1.1\r\nConnection: close\r\n\r\n";

ServerResponse echo(const ServerRequest& request) {
  return {.body = request.path + request.body};
}

std::string read_to_end(TcpConnection& connection) {
  return connection.read(std::string::npos);
}

/// Sends `bytes`, and returns all that the server sends before it closes.
std::string talk(const Server& server, std::string_view bytes, bool ipv6 = false) {
  TcpConnection connection = TcpConnection::connect(server.port(), ipv6);
  connection.write(bytes);
  return read_to_end(connection);
}

Response get(const Server& server, const std::string& target) {
  return Client(parse_url(concat("http://127.0.0.1:", server.port()))).send({.target = target}, {});
}

TEST(HttpServer, GivesTheHandlerADecodedRequestAndSendsItsResponse) {
  std::promise<ServerRequest> seen;
  const Server server(loopback, [&](const ServerRequest& request) {
    seen.set_value(request);
    return ServerResponse{
        .status = 201, .body = "{}", .content_type = "application/json", .headers = {{"X", "y"}}};
  });
  EXPECT_EQ(talk(server,
                 "POST /a%20b?verbose&k=x+y%2B HTTP/1.1\r\nConnection: close\r\nContent-Length: 2\r\n\r\nhi"),
            "HTTP/1.1 201 Created\r\nX: y\r\nContent-Type: application/json\r\nContent-Length: 2\r\n"
            "Connection: close\r\n\r\n{}");

  const ServerRequest request = seen.get_future().get();
  EXPECT_EQ(concat(request.method, "|", request.path, "|", request.body, "|", request.peer),
            "POST|/a b|hi|127.0.0.1");
  EXPECT_EQ(request.query, (Fields{{"verbose", ""}, {"k", "x y+"}}));
  EXPECT_THAT(request.parameter("k"), testing::Pointee(std::string("x y+")));
  EXPECT_EQ(request.parameter("other"), nullptr);
  EXPECT_EQ(find_header(request.headers, "connection"), "close");
}

TEST(HttpServer, AnswersPipelinedRequestsInOrder) {
  const Server server(loopback, echo);
  EXPECT_THAT(
      talk(server,
           concat("POST /first HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n1\r\na\r\n1\r\nb\r\n0\r\n\r\n",
                  "HEAD /head HTTP/1.1\r\n\r\n", last_get)),
      testing::AllOf(HasSubstr("/firstabHTTP/1.1 200"), HasSubstr("Length: 5\r\n\r\nHTTP/1.1 200"),
                     EndsWith("/last")));
  EXPECT_THAT(talk(server, "GET /old HTTP/1.0\r\n\r\n"), EndsWith("close\r\n\r\n/old"));
}

TEST(HttpServer, InvitesABodyAndTakesOneUpToItsLimit) {
  const Server server(loopback, echo);
  const std::string body(loopback.max_body_bytes, 'x');
  TcpConnection connection = TcpConnection::connect(server.port());
  connection.write(concat("PUT / HTTP/1.1\r\nConnection: close\r\nExpect: 100-continue\r\nContent-Length: ",
                          body.size(), "\r\n\r\n"));
  EXPECT_EQ(connection.read_until("\r\n\r\n"), "HTTP/1.1 100 Continue");
  connection.write(body);
  EXPECT_TRUE(read_to_end(connection).ends_with("\r\n/" + body));
}

TEST(HttpServer, RefusesWhatIsMalformedOrTooLong) {
  const Server server({.host = "127.0.0.1", .max_header_bytes = 200, .max_body_bytes = 4}, echo);
  const std::string chunked = "POST / HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n";
  const std::string filler(100'000, 'x');
  for (const auto& [request, status] : std::initializer_list<std::pair<std::string, int>>{
           {"nonsense\r\n\r\n", 400},
           {"GET http://h:x HTTP/1.1\r\n\r\n", 400},
           {"GET /%zz HTTP/1.1\r\n\r\n", 400},
           {"POST / HTTP/1.1\r\nContent-Length: 1\r\nContent-Length: 2\r\n\r\n", 400},
           {"GET / HTTP/1.1\r\nX: " + filler, 431},
           {concat("GET / HTTP/1.1\r\nX: ", filler.substr(0, 300), "\r\n\r\n"), 431},
           {concat(chunked, "1;", filler), 431},
           {"POST / HTTP/1.1\r\nContent-Length: 100000\r\n\r\n" + filler, 413},
           {chunked + "3\r\nabc\r\n3\r\nabc\r\n", 413},
       }) {
    EXPECT_THAT(talk(server, request), StartsWith(concat("HTTP/1.1 ", status))) << request.substr(0, 70);
  }
  EXPECT_EQ(get(server, "/still").body, "/still");
}

TEST(HttpServer, LimitsHeadersThatArriveOverManyReads) {
  // Each of the server's reads ends one byte into a line, after which Beast starts counting again.
  std::string request = "GET /0123456789abcde HTTP/1.0\r\n";
  while (request.size() < 200'000) request += "X: 0123456789abcdef0123456789a\r\n";
  EXPECT_THAT(talk(Server(loopback, echo), request + "\r\n"), StartsWith("HTTP/1.1 431"));
}

TEST(HttpServer, AFailingHandlerGivesA500ThatRevealsNothing) {
  const Server server(loopback, [](const ServerRequest& request) {
    if (request.path == "/throw") throw std::runtime_error("inner detail");
    return ServerResponse{.headers = {{"X", "a\r\nInjected: yes"}}};
  });
  for (const char* target : {"/throw", "/bad-header"}) {
    const Response response = get(server, target);
    EXPECT_EQ(response.status, 500);
    EXPECT_EQ(response.body, "Internal Server Error\n");
  }
}

TEST(HttpServer, ASlowHandlerDelaysNoOther) {
  std::latch entered(1);
  std::latch released(1);
  const Server server(loopback, [&](const ServerRequest& request) {
    if (request.path == "/metrics") {
      entered.count_down();
      released.wait();
    }
    return echo(request);
  });
  auto slow = std::async(std::launch::async, [&] { return get(server, "/metrics"); });
  entered.wait();
  EXPECT_EQ(get(server, "/healthz").body, "/healthz");
  released.count_down();
  EXPECT_EQ(slow.get().body, "/metrics");
}

TEST(HttpServer, ClosesAConnectionThatStallsAtAnyStage) {
  ServerOptions patient{
      .host = "127.0.0.1", .header_timeout = 1h, .transfer_timeout = 1h, .idle_timeout = 1h};
  for (const auto& [limit, sent] :
       {std::pair{&ServerOptions::idle_timeout, ""}, std::pair{&ServerOptions::header_timeout, "GET / HT"},
        std::pair{&ServerOptions::transfer_timeout, "PUT / HTTP/1.1\r\nContent-Length: 9\r\n\r\nx"}}) {
    ServerOptions options = patient;
    options.*limit = 20ms;
    const Server server(options, echo);
    TcpConnection connection = TcpConnection::connect(server.port());
    connection.write(sent);
    EXPECT_TRUE(connection.closed(20s)) << sent;
  }
}

TEST(HttpServer, AtItsLimitTheLongestIdleConnectionMakesWay) {
  const Server server({.host = "127.0.0.1", .max_connections = 2}, echo);
  TcpConnection oldest = TcpConnection::connect(server.port());
  TcpConnection newer = TcpConnection::connect(server.port());
  EXPECT_EQ(get(server, "/healthz").status, 200);
  EXPECT_TRUE(oldest.closed(20s));
  newer.write(last_get);
  EXPECT_THAT(read_to_end(newer), EndsWith("/last"));
}

/// Sends a request that keeps the connection alive, and returns whether it was answered.
bool is_answered(TcpConnection& connection) {
  return connection.write("GET /kept HTTP/1.1\r\n\r\n") && connection.read_until("/kept");
}

TEST(HttpServer, AtItsLimitSilentConnectionsDoNotDisplaceOneThatIsKeptAlive) {
  const Server server({.host = "127.0.0.1", .max_connections = 4}, echo);
  TcpConnection kept = TcpConnection::connect(server.port());
  ASSERT_TRUE(is_answered(kept));
  const TcpConnection first_silent = TcpConnection::connect(server.port());
  const std::array others{TcpConnection::connect(server.port()), TcpConnection::connect(server.port()),
                          TcpConnection::connect(server.port()), TcpConnection::connect(server.port())};
  EXPECT_TRUE(first_silent.closed(20s));
  EXPECT_TRUE(is_answered(kept));
}

TEST(HttpServer, AtItsLimitKeptAliveConnectionsLeaveRoomForOneThatHasNotSentItsRequestYet) {
  const Server server({.host = "127.0.0.1", .max_connections = 4}, echo);
  TcpConnection newcomer = TcpConnection::connect(server.port());
  TcpConnection first = TcpConnection::connect(server.port());
  TcpConnection second = TcpConnection::connect(server.port());
  TcpConnection third = TcpConnection::connect(server.port());
  ASSERT_TRUE(is_answered(first) && is_answered(second) && is_answered(third));
  EXPECT_EQ(get(server, "/healthz").status, 200);
  EXPECT_TRUE(first.closed(20s));
  EXPECT_TRUE(is_answered(newcomer));
}

TEST(HttpServer, AtItsLimitARequestInProgressDoesNotMakeWay) {
  std::latch entered(1);
  std::latch released(1);
  const Server server({.host = "127.0.0.1", .max_connections = 1}, [&](const ServerRequest& request) {
    entered.count_down();
    released.wait();
    return echo(request);
  });
  auto busy = std::async(std::launch::async, [&] { return get(server, "/busy"); });
  entered.wait();
  EXPECT_TRUE(TcpConnection::connect(server.port()).closed(20s));
  released.count_down();
  EXPECT_EQ(busy.get().body, "/busy");
}

TEST(HttpServer, AtItsLimitASlowBodyMakesWay) {
  const Server server({.host = "127.0.0.1", .max_connections = 1}, echo);
  TcpConnection slow = TcpConnection::connect(server.port());
  slow.write("POST / HTTP/1.1\r\nContent-Length: 9\r\nExpect: 100-continue\r\n\r\n");
  EXPECT_THAT(slow.read(25), HasSubstr("100 Continue"));
  EXPECT_EQ(get(server, "/healthz").status, 200);
  EXPECT_TRUE(slow.closed(20s));
}

TEST(HttpServer, ServesTlsOnceItHasACertificateAndOpenConnectionsOutliveAChange) {
  Server server({.host = "127.0.0.1", .tls = true}, echo);
  const auto trusting = [&](const test::Certificate& root) {
    return Client(parse_url(concat("https://127.0.0.1:", server.port())), {.tls = {.ca_certs = root.pem}});
  };
  const auto serve = [&](const test::ServerIdentity& identity) {
    server.set_certificate(identity.certificates, identity.key);
  };
  const auto first = test::Certificate::root("first");
  const auto second = test::Certificate::root("second");
  Client early = trusting(first);
  test::refusal([&] { early.send({.target = "/"}, {}); }, Code::Unreachable);

  serve(first.server());
  EXPECT_EQ(early.send({.target = "/a"}, {}).body, "/a");
  test::refusal([&] { serve({second.server().certificates, first.server().key}); });
  serve(second.server());
  EXPECT_EQ(early.send({.target = "/b"}, {}).body, "/b");
  EXPECT_EQ(trusting(second).send({.target = "/c"}, {}).body, "/c");
}

TEST(HttpServer, DrainingAnswersWhatIsInProgressAndThenEndsEveryConnection) {
  std::latch entered(1);
  std::latch released(1);
  Server server(loopback, [&](const ServerRequest& request) {
    entered.count_down();
    released.wait();
    return echo(request);
  });
  TcpConnection idle = TcpConnection::connect(server.port());
  TcpConnection busy = TcpConnection::connect(server.port());
  busy.write("GET /busy HTTP/1.1\r\n\r\n");
  entered.wait();
  auto drained = std::async(std::launch::async, [&] { server.drain({}); });
  EXPECT_TRUE(idle.closed(20s));
  EXPECT_EQ(drained.wait_for(0s), std::future_status::timeout);
  released.count_down();
  EXPECT_THAT(read_to_end(busy), EndsWith("Connection: close\r\n\r\n/busy"));
  drained.get();
}

TEST(HttpServer, WithNoHostItServesBothFamilies) {
  const Server server({}, [](const ServerRequest& request) { return ServerResponse{.body = request.peer}; });
  EXPECT_THAT(talk(server, last_get), EndsWith("\n127.0.0.1"));
  // On a machine without IPv6 the server falls back to IPv4, which the line above has then tested.
  try {
    const Descriptor probe(test::bind_loopback(true).fd);
  } catch (const std::system_error&) {
    return;
  }
  EXPECT_THAT(talk(server, last_get, true), EndsWith("\n::1"));
}

TEST(HttpServer, SaysWhyItCannotListen) {
  const Server first(loopback, echo);
  for (const std::string host : {"127.0.0.1", "localhost", ""}) {
    EXPECT_THAT([&] { Server({.host = host, .port = first.port()}, echo); },
                test::fails(Code::Failed, concat("cannot listen on ", host, ":", first.port(),
                                                 ": Address already in use")));
  }
}

TEST(HttpServer, StoppingClosesConnectionsAndWaitsForHandlers) {
  std::latch entered(1);
  std::latch disconnected(1);
  std::atomic<bool> finished = false;
  auto server = std::make_unique<Server>(loopback, [&](const ServerRequest& request) {
    entered.count_down();
    disconnected.wait();
    finished = true;
    return echo(request);
  });
  TcpConnection idle = TcpConnection::connect(server->port());
  TcpConnection busy = TcpConnection::connect(server->port());
  busy.write(last_get);
  const std::jthread watcher([&] {
    EXPECT_EQ(read_to_end(busy), "");
    disconnected.count_down();
  });
  entered.wait();
  server.reset();
  EXPECT_TRUE(finished);
  EXPECT_TRUE(idle.closed(20s));
}

}  // namespace
}  // namespace davit::net
