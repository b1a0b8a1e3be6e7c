// Tests forwarding, against a backend that shares no code with the host.

#include "fixture.hpp"
#include "support/random.hpp"

#include <davit/descriptor.hpp>

#include <sys/socket.h>

#include <atomic>
#include <future>
#include <latch>

namespace davit::listeners {
namespace {

using test::Exchange;
using test::Received;
using test::ScriptedServer;

using Forwarding = PortTest;

void echo(Exchange& exchange) {
  exchange.reply(200, exchange.request().target + exchange.request().body);
}

// Returns a script that sends these bytes and then closes the connection.
test::Script sends(std::string bytes) {
  return [bytes = std::move(bytes)](Exchange& exchange) {
    exchange.send_raw(bytes);
    exchange.cut();
  };
}

std::vector<std::size_t> connections_of(const ScriptedServer& backend) {
  std::vector<std::size_t> numbers;
  for (const Received& request : backend.requests()) numbers.push_back(request.connection);
  return numbers;
}

const std::string upgrade = get("/ws", "Connection: keep-alive, Upgrade\r\nUpgrade: websocket\r\n");
constexpr std::string_view switched =
    "HTTP/1.1 101 Switching Protocols\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n\r\n";

TEST_F(Forwarding, PipelinedRequestsPassInOrderOverOneConnectionToTheBackend) {
  const ScriptedServer backend(echo);
  proxy_to(backend.port());
  TcpConnection client = connect();
  client.write(concat(get("/1", "Content-Length: 2\r\n"), "hi", get("/2"), get("/3")));
  for (const char* expected : {"200 /1hi", "200 /2", "200 /3"}) EXPECT_EQ(read_response(client), expected);
  EXPECT_THAT(connections_of(backend), ElementsAre(0, 0, 0));
  EXPECT_TRUE(eventually([&] { return ends(); }, ElementsAre("/1 200", "/2 200", "/3 200")));
  EXPECT_TRUE(backend.wait_for_open_connections(0));
}

TEST_F(Forwarding, LargeBodiesPassWholeInBothDirections) {
  const ScriptedServer backend(echo);
  proxy_to(backend.port());
  test::Random random;
  std::string body(3'000'001, 0);
  for (std::size_t i = 0; i < body.size(); i += 101) body[i] = static_cast<char>(random.below(256));
  EXPECT_TRUE(ask(get("/", concat("Content-Length: ", body.size(), "\r\n")) + body) == "200 /" + body);
}

TEST_F(Forwarding, AChunkedRequestIsFramedAnewAfterTheHostHasInvitedIt) {
  std::promise<std::string> received;
  const ScriptedServer backend(
      {}, {.on_connect = [&](Exchange& exchange) {
        std::string bytes;
        while (!bytes.ends_with("\r\n0\r\n\r\n") && !exchange.closed()) bytes += exchange.read_raw(1);
        received.set_value(bytes);
        exchange.send_raw("HTTP/1.1 100 Continue\r\n\r\nHTTP/1.1 204 No Content\r\n\r\n");
        exchange.cut();
      }});
  proxy_to(backend.port());
  TcpConnection client = connect();
  client.write(get("/", "Transfer-Encoding: chunked\r\nExpect: 100-continue\r\n"));
  EXPECT_EQ(client.read_until("\r\n\r\n"), "HTTP/1.1 100 Continue");
  client.write("002;a=b\r\nhi\r\n0\r\nX-Forwarded-For: 10.0.0.1\r\n\r\n");
  EXPECT_EQ(client.read_until("\r\n\r\n"), "HTTP/1.1 204 No Content");
  EXPECT_THAT(received.get_future().get(),
              EndsWith("http\r\nTransfer-Encoding: chunked\r\n\r\n2\r\nhi\r\n0\r\n\r\n"));
}

TEST_F(Forwarding, EachPieceOfAResponseIsPassedOnAsItComes) {
  std::latch has_first(1);
  const ScriptedServer backend([&](Exchange& exchange) {
    exchange.start_chunked();
    exchange.send_chunk("data: 1\n\n");
    has_first.wait();
    exchange.send_chunk("data: 2\n\n");
  });
  proxy_to(backend.port());
  TcpConnection client = connect();
  client.write(get("/"));
  EXPECT_TRUE(client.read_until("data: 1\n\n"));
  has_first.count_down();
  EXPECT_EQ(client.read_until("0\r\n\r\n"), "\r\n9\r\ndata: 2\n\n\r\n");
}

TEST_F(Forwarding, EachShapeOfResponseReachesTheClientWithFramingThatItCanRead) {
  const std::string old_get = "GET / HTTP/1.0\r\n\r\n";
  const std::string last_get = get("/", "Connection: close\r\n");
  const std::string ok = "HTTP/1.1 200 OK\r\n";
  const std::string chunked = "Transfer-Encoding: chunked\r\n";
  const std::string end = "Connection: close\r\n\r\n";
  struct Case {
    std::string request;
    std::string response;
    std::string expected;
  };
  for (const auto& [request, response, expected] : std::vector<Case>{
           {last_get, "HTTP/1.0 200 OK\r\nKeep-Alive: 1\r\n\r\nhi",
            concat(ok, chunked, end, "2\r\nhi\r\n0\r\n\r\n")},
           {old_get, ok + chunked + "\r\n2\r\nhi\r\n0\r\n\r\n", ok + end + "hi"},
           {"HEAD / HTTP/1.0\r\n\r\n", ok + "Content-Length: 9\r\n\r\n",
            concat(ok, "Content-Length: 9\r\n", end)},
           {last_get, "HTTP/1.1 304 \r\nETag: a\r\n\r\n", "HTTP/1.1 304 \r\nETag: a\r\n" + end},
           // The client must be able to tell that these two broke off, although it wants to keep its
           // connection.
           {get("/"), ok + "Content-Length: 9\r\n\r\nhi", ok + "Content-Length: 9\r\n\r\nhi"},
           {get("/"), ok + chunked + "\r\n2\r\nhi\r\nzz\r\n", ok + chunked + "\r\n2\r\nhi\r\n"}}) {
    const ScriptedServer backend(sends(response));
    proxy_to(backend.port());
    TcpConnection client = connect();
    client.write(request);
    EXPECT_EQ(read_to_end(client), expected) << response;
  }
}

TEST_F(Forwarding, ABackendThatSendsNoUsableResponseIsReportedAndNotAskedTwice) {
  std::string endless_interim;
  for (int i = 0; i < 20; ++i) endless_interim += "HTTP/1.1 102 Processing\r\n\r\n";
  for (const std::string& response : std::vector<std::string>{
           "", "SSH-2.0\r\n\r\n", "HTTP/1.1 200 OK\r\nA", "HTTP/1.1 999 No\r\n\r\n", std::string(switched),
           "HTTP/1.1 200 OK\r\nContent-Length: 1\r\nTransfer-Encoding: chunked\r\n\r\n",
           "HTTP/1.1 200 OK\r\nA: " + std::string(40'000, 'x') + "\r\n\r\n",
           endless_interim + "HTTP/1.1 204 No Content\r\n\r\n"}) {
    const ScriptedServer backend(sends(response));
    proxy_to(backend.port());
    EXPECT_EQ(ask(get("/")), response_after(Stage::BackendFailed)) << response.substr(0, 60);
    EXPECT_EQ(backend.requests().size(), 1);
  }
}

TEST_F(Forwarding, SilenceIsBlamedOnTheSideThatOwesTheNextByte) {
  const ScriptedServer backend([](Exchange& exchange) {
    if (exchange.request().target == "/half")
      exchange.send_raw("HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\nhi");
    exchange.hang();
  });
  proxy_to(backend.port(), 200ms);
  EXPECT_EQ(ask(get("/")), response_after(Stage::BackendSilent));
  EXPECT_THAT(ask(get("/", "Content-Length: 9\r\n") + "hi"), StartsWith("408 "));
  EXPECT_EQ(ask(get("/half")), "200 hi");
  EXPECT_TRUE(backend.wait_for_open_connections(0));
}

TEST_F(Forwarding, AResponseThatComesBeforeTheEndOfTheRequestIsDelivered) {
  const ScriptedServer backend({}, {.on_connect = [](Exchange& exchange) {
                                 exchange.read_raw(1);
                                 exchange.send_raw("HTTP/1.1 413 No\r\nContent-Length: 2\r\n\r\nno");
                                 exchange.hang();
                               }});
  proxy_to(backend.port());
  TcpConnection client = connect();
  client.write(get("/", "Content-Length: 1000\r\n") + get("/smuggled"));
  EXPECT_EQ(read_to_end(client), "HTTP/1.1 413 No\r\nContent-Length: 2\r\nConnection: close\r\n\r\nno");
  EXPECT_TRUE(backend.wait_for_open_connections(0));
}

TEST_F(Forwarding, AConnectionIsReusedOnlyForTheSameIdentityAndNeverAfterUnaskedBytes) {
  const ScriptedServer backend([](Exchange& exchange) {
    const std::string response = "HTTP/1.1 200 OK\r\nContent-Length: 1\r\n\r\n";
    exchange.send_raw(exchange.request().query.empty() ? response + "y" : response + "y" + response + "n");
  });
  serve([target = backend.port()](Request& request) {
    return forward_to(request, target, request.head.target.substr(0, 2));
  });
  for (const char* target : {"/a", "/b", "/a?twice", "/a"}) EXPECT_EQ(ask(get(target)), "200 y");
  EXPECT_THAT(connections_of(backend), ElementsAre(0, 1, 0, 2));
}

TEST_F(Forwarding, AnExpiredAddressIsGoodOnlyForAConnectionThatIsAlreadyInUse) {
  const ScriptedServer backend(echo);
  serve([target = backend.port()](Request& request) -> Decision {
    if (request.stage != Stage::Arrived) return failed(request.stage);
    Forward forward = forward_to(request, target);
    if (request.head.target == "/expired") forward.address_valid_until = os::Clock::now();
    return forward;
  });
  EXPECT_EQ(ask(get("/expired")), response_after(Stage::AddressExpired));
  EXPECT_EQ(ask(get("/valid")), "200 /valid");
  EXPECT_EQ(ask(get("/expired")), "200 /expired");
  EXPECT_THAT(connections_of(backend), ElementsAre(0, 0));
}

TEST_F(Forwarding, AConnectionThatIsMadeTooLateCarriesNothingUntilTheHandlerAgrees) {
  // The kernel drops a SYN while the backlog is full, and the retransmission comes a second later.
  const test::BoundSocket bound = test::bind_loopback();
  const Descriptor listening(bound.fd);
  ASSERT_EQ(::listen(bound.fd, 0), 0);
  const TcpConnection filler = TcpConnection::connect(bound.port);
  const auto agrees = std::make_shared<std::atomic<bool>>(false);
  serve([bound, agrees](Request& request) -> Decision {
    if (request.stage != Stage::Arrived && !*agrees) return Hold{{{.name = "agreed"}}, 1min};
    Forward forward = forward_to(request, bound.port);
    forward.address_valid_until = os::Clock::now() + (*agrees ? 1min : 500ms);
    request.tag = "connecting";
    return forward;
  });
  TcpConnection client = connect();
  client.write(get("/"));
  ASSERT_TRUE(eventually([&] { return port.open_tags().count("connecting"); }, 1U));
  ASSERT_EQ(port.statistics().held, 0);
  const Descriptor first(::accept(bound.fd, nullptr, nullptr));
  const int late = ::accept(bound.fd, nullptr, nullptr);
  TcpConnection backend(late);
  ASSERT_TRUE(holds(1));
  char byte = 0;
  EXPECT_EQ(::recv(late, &byte, 1, MSG_DONTWAIT | MSG_PEEK), -1);

  *agrees = true;
  port.release({.name = "agreed"});
  EXPECT_EQ(backend.read_until("\r\n"), "GET / HTTP/1.1");
}

TEST_F(Forwarding, AFailedConnectCanBeRetriedWithItsBodyIntact) {
  const test::BoundSocket closed = test::bind_loopback();
  const Descriptor reserved(closed.fd);
  const ScriptedServer backend(echo);
  serve([target = backend.port(), closed](Request& request) {
    return forward_to(request, request.failed_connects < 3 ? closed.port : target);
  });
  EXPECT_EQ(ask(get("/", "Content-Length: 2\r\n") + "hi"), "200 /hi");
}

TEST_F(Forwarding, AClientThatLeavesEndsItsRequestAtTheBackend) {
  const ScriptedServer backend([](Exchange& exchange) { exchange.hang(); });
  proxy_to(backend.port());
  TcpConnection client = connect();
  client.write(get("/"));
  ASSERT_TRUE(backend.wait_for_requests(1));
  client.shut();
  EXPECT_TRUE(backend.wait_for_open_connections(0));
  EXPECT_TRUE(eventually([&] { return ends(); }, ElementsAre("/ 0")));
}

TEST_F(Forwarding, AnUpgradedConnectionOutlivesTheTimeoutAndItsHandler) {
  const ScriptedServer backend([](Exchange& exchange) {
    exchange.send_raw(concat(switched, "hello ", exchange.request().header("upgrade")));
    for (std::string bytes; (bytes = exchange.read_raw(4)).size() == 4 && bytes != "quit";)
      exchange.send_raw(bytes);
    exchange.send_raw("bye");
    exchange.cut();
  });
  proxy_to(backend.port(), 500ms);
  {
    TcpConnection client = connect();
    client.write(upgrade + "one.");
    EXPECT_EQ(client.read_until("one."), concat(switched, "hello websocket"));
    attachment = {};
    EXPECT_FALSE(client.closed(700ms));
    EXPECT_FALSE(port.is_busy());
    proxy_to(backend.port());
    client.write("two.quit");
    EXPECT_EQ(read_to_end(client), "two.bye");
  }
  EXPECT_TRUE(eventually([&] { return ends(); }, ElementsAre("/ws 101")));
}

TEST_F(Forwarding, AnUpgradeToHttpItselfIsNeitherOfferedNorAccepted) {
  const std::string to_http2 = "HTTP/1.1 101 Yes\r\nConnection: Upgrade\r\nUpgrade: h2c\r\n\r\n";
  const ScriptedServer backend(sends(to_http2));
  proxy_to(backend.port());
  for (const std::string_view offer : {"h2c", "websocket, H2C-14", "HTTP/2.0", "a/1 , TLS/1.0"}) {
    EXPECT_EQ(ask(get("/", concat("Connection: Upgrade\r\nUpgrade: ", offer, "\r\n"))),
              response_after(Stage::BackendFailed));
    EXPECT_EQ(backend.requests().back().header("upgrade"), "") << offer;
  }
  EXPECT_EQ(ask(upgrade), response_after(Stage::BackendFailed));
}

TEST_F(Forwarding, BytesAfterARefusedUpgradeAreARequestThatTheHandlerSees) {
  const ScriptedServer backend(echo);
  serve([target = backend.port()](Request& request) -> Decision {
    if (request.head.target == "/secret") return Answer{.status = 403};
    return forward_to(request, target);
  });
  TcpConnection client = connect();
  client.write(upgrade + get("/secret"));
  EXPECT_EQ(read_response(client), "200 /ws");
  EXPECT_EQ(read_response(client), "403 ");
  EXPECT_EQ(backend.requests().size(), 1);
}

TEST_F(Forwarding, AClientThatDoesNotReadStopsItsBackendAndNobodyElse) {
  constexpr std::size_t block_bytes = 1 << 20U;
  std::atomic<std::size_t> blocks = 0;
  const ScriptedServer backend([&](Exchange& exchange) {
    if (exchange.request().target != "/endless") return echo(exchange);
    exchange.start_chunked();
    for (const std::string block(block_bytes, 'x'); exchange.send_chunk(block);) ++blocks;
  });
  proxy_to(backend.port());
  TcpConnection client = connect();
  client.write(get("/endless"));
  ASSERT_TRUE(eventually([&] { return blocks.load(); }, testing::Gt(0)));
  // The kernel's buffers of the two connections hold up to about 20 MiB.
  EXPECT_TRUE(test::consistently([&] { return blocks.load(); }, testing::Lt(32), 500ms));
  EXPECT_EQ(ask(get("/other")), "200 /other");
}

}  // namespace
}  // namespace davit::listeners
