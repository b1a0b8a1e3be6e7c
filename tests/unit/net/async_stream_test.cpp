#include "net/client.hpp"
#include "net/inbox.hpp"
#include "net/proxy.hpp"
#include "support/certificates.hpp"
#include "support/http2_peer.hpp"
#include "support/scripted_server.hpp"

#include <davit/testing/checks.hpp>
#include <davit/text.hpp>

#include <gmock/gmock.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <mutex>
#include <thread>

namespace davit::net {
namespace {

using namespace std::chrono_literals;
using test::Exchange;
using test::fails;
using test::Http2Peer;
using test::ScriptedServer;

class Http2 : public testing::Test {
 protected:
  /// Starts a server that runs `script` on each connection, with the connection's number.
  void serve(const std::function<void(Http2Peer&, std::size_t)>& script, std::uint32_t max_streams = 100) {
    const auto on_connect = [=, this](Exchange& exchange) {
      ++connections;
      Http2Peer peer(exchange, max_streams);
      script(peer, exchange.request().connection);
      // This reads on, because closing a socket with unread input would reset the connection.
      while (peer.next_request() != 0) {
      }
    };
    server.emplace(test::Script(),
                   test::ScriptedServerOptions{.tls = ca.server(), .http2 = true, .on_connect = on_connect});
  }

  /// Starts a server that sends each request the number of its connection.
  void serve_numbers(std::uint32_t max_streams = 100) {
    serve([](Http2Peer& peer, std::size_t connection) { peer.serve(concat(connection)); }, max_streams);
  }

  std::unique_ptr<AsyncStream> open() {
    std::call_once(made_client, [this] { client.emplace(parse_url(server->url()), options); });
    return client->open_async({}, scope);
  }

  const test::Certificate ca = test::Certificate::root("ca");
  const os::CancelScope scope = os::CancelScope().within(60s);
  ClientOptions options{.tls = {.ca_certs = ca.pem}};
  std::atomic<int> connections = 0;
  std::optional<ScriptedServer> server;
  std::once_flag made_client;
  std::optional<Client> client;
};

TEST_F(Http2, StreamsThatStartTogetherShareAsFewConnectionsAsTheServerAllows) {
  serve_numbers(4);
  std::vector<std::unique_ptr<AsyncStream>> streams(12);
  {
    std::vector<std::jthread> callers;
    callers.reserve(streams.size());
    for (auto& stream : streams) callers.emplace_back([&] { stream = open(); });
  }
  std::string numbers;
  for (const auto& stream : streams) numbers += stream->read(scope);
  std::ranges::sort(numbers);
  EXPECT_EQ(numbers, "000011112222");
}

TEST_F(Http2, ADestroyedStreamIsResetAndMakesRoomForAnother) {
  serve(
      [](Http2Peer& peer, std::size_t) {
        const std::uint32_t first = peer.accept();
        if (const auto reset = peer.await(Http2Peer::Type::Reset); reset && reset->stream == first)
          peer.serve("after the reset");
      },
      1);
  open();
  EXPECT_EQ(open()->read(scope), "after the reset");
  EXPECT_EQ(connections, 1);
}

TEST_F(Http2, AStreamThatNobodyReadsDelaysNoOtherAndGoesOnWhenItIsRead) {
  serve([](Http2Peer& peer, std::size_t) {
    const std::uint32_t slow = peer.accept();
    const std::uint32_t quick = peer.accept();
    peer.send_data(slow, std::string(Inbox::capacity, 's'));
    peer.send_data(quick, "q");
    while (const auto update = peer.await(Http2Peer::Type::WindowUpdate)) {
      if (update->stream == slow) return peer.send_data(slow, "more");
    }
  });
  const auto slow = open();
  const auto quick = open();
  EXPECT_EQ(quick->read(scope), "q");
  EXPECT_EQ(slow->read(scope).size(), Inbox::capacity);
  EXPECT_EQ(slow->read(scope), "more");
}

TEST_F(Http2, AServerCannotSendPastAStreamsWindow) {
  serve([](Http2Peer& peer, std::size_t) {
    const std::uint32_t flooded = peer.accept();
    const std::uint32_t other = peer.accept();
    peer.send_data(flooded, std::string(2 * Inbox::capacity, 'x'));
    peer.reset(other, Http2Peer::Cause::Internal);
  });
  const auto flooded = open();
  EXPECT_THAT([&] { open()->read(scope); }, fails(Code::Unreachable, ""));
  // nghttp2 still delivers the frame that crosses the limit.
  EXPECT_THAT([&] { flooded->read_all(Inbox::capacity + 16384, scope); },
              fails(Code::Unreachable, "FLOW_CONTROL_ERROR"));
}

TEST_F(Http2, AfterGoAwayAcceptedStreamsFinishAndAnUnprocessedOneMovesToANewConnection) {
  serve([](Http2Peer& peer, std::size_t connection) {
    if (connection > 0) return peer.serve("moved");
    const std::uint32_t accepted = peer.accept();
    peer.next_request();
    peer.go_away(accepted);
    peer.send_data(accepted, "finished");
    peer.end(accepted);
  });
  const auto accepted = open();
  const auto moved = open();
  EXPECT_EQ(moved->read(scope), "moved");
  EXPECT_EQ(accepted->read_all(100, scope), "finished");
  EXPECT_TRUE(server->wait_for_open_connections(1));
}

TEST_F(Http2, ARefusedStreamIsRetriedOnceOnAnotherConnection) {
  serve([](Http2Peer& peer, std::size_t connection) {
    if (connection < 2) peer.send_data(peer.accept(), concat(connection));
    peer.reset(peer.next_request(), Http2Peer::Cause::Refused);
  });
  const auto first = open();
  const auto second = open();
  EXPECT_EQ(second->read(scope), "1");
  EXPECT_THAT([&] { open(); }, fails(Code::Unreachable, "REFUSED_STREAM"));
  EXPECT_EQ(first->read(scope), "0");
}

TEST_F(Http2, AResetIsAnErrorAfterTheBytesBeforeItAndSparesOtherStreams) {
  serve([](Http2Peer& peer, std::size_t) {
    const std::uint32_t spared = peer.accept();
    for (const auto cause : {Http2Peer::Cause::Internal, Http2Peer::Cause::None}) {
      const std::uint32_t stream = peer.accept();
      peer.send_data(stream, "before");
      peer.reset(stream, cause);
    }
    peer.send_data(spared, "spared");
  });
  const auto spared = open();
  for (const char* cause : {"INTERNAL_ERROR", "NO_ERROR"}) {
    const auto stream = open();
    EXPECT_EQ(stream->read(scope), "before");
    EXPECT_THAT([&] { stream->read(scope); }, fails(Code::Unreachable, cause));
  }
  EXPECT_EQ(spared->read(scope), "spared");
}

TEST_F(Http2, AnInterimResponseIsSkippedWithItsHeaders) {
  serve([](Http2Peer& peer, std::size_t) {
    const std::uint32_t stream = peer.next_request();
    // These are ":status: 103" with "x: y", and then ":status: 404".
    peer.send_headers(stream, concat("\x08\x03", "103", "\x40\x01x\x01y"));
    peer.send_headers(stream, "\x8d");
    peer.send_data(stream, "body");
  });
  const auto stream = open();
  EXPECT_EQ(stream->head().status, 404);
  EXPECT_THAT(stream->head().headers, testing::IsEmpty());
  EXPECT_EQ(stream->read(scope), "body");
}

TEST_F(Http2, HeadersThatExpandPastTheLimitFailOnlyTheirStream) {
  serve([](Http2Peer& peer, std::size_t) {
    const std::uint32_t spared = peer.accept();
    // After the status, this adds a header of 3,000 bytes to HPACK's table, and refers to it 100 times.
    peer.send_headers(peer.next_request(),
                      concat("\x88\x40\x01x\x7f\xb9\x16", std::string(3000, 'y'), std::string(100, '\xbe')));
    peer.send_data(spared, "spared");
  });
  const auto spared = open();
  EXPECT_THAT([&] { open(); }, fails(Code::Failed, "headers are longer than 262144 bytes"));
  EXPECT_EQ(spared->read(scope), "spared");
}

TEST_F(Http2, ACutFailsEveryStreamAndTheNextReconnects) {
  serve_numbers();
  const std::array streams{open(), open()};
  for (const auto& stream : streams) EXPECT_EQ(stream->read(scope), "0");
  server->close_connections();
  for (const auto& stream : streams) EXPECT_THAT([&] { stream->read(scope); }, fails(Code::Unreachable, ""));
  EXPECT_EQ(open()->read(scope), "1");
}

TEST_F(Http2, AnAnsweredPingKeepsASilentConnection) {
  EXPECT_EQ(std::exchange(options.http2.ping_after, 1ms), 30s);
  // The next ping is sent no sooner than this after the last.
  EXPECT_EQ(std::exchange(options.http2.ping_timeout, 2s), 15s);
  serve([](Http2Peer& peer, std::size_t) {
    const std::uint32_t stream = peer.accept();
    for (int pings = 0; pings < 2; ++pings) {
      if (const auto ping = peer.await(Http2Peer::Type::Ping)) peer.send(ping->type, 1, 0, ping->payload);
    }
    peer.send_data(stream, "alive");
  });
  EXPECT_EQ(open()->read(scope), "alive");
}

TEST_F(Http2, AnUnansweredPingClosesTheConnection) {
  options.http2 = {.ping_after = 1ms, .ping_timeout = 20ms};
  serve([](Http2Peer& peer, std::size_t) { peer.accept(); });
  EXPECT_THAT([&] { open()->read(scope); }, fails(Code::Unreachable, "did not answer a ping within 20ms"));
  EXPECT_TRUE(server->wait_for_open_connections(0));
}

TEST_F(Http2, AConnectionWithNoStreamsIsClosed) {
  options.http2.ping_after = 200ms;
  serve_numbers();
  open();
  EXPECT_TRUE(server->wait_for_open_connections(0));
}

TEST_F(Http2, ANewCaGetsANewConnectionAndANewClientCertificateEndsTheOldOnes) {
  serve_numbers();
  const auto old = open();
  options.tls.ca_certs += test::Certificate::root("next").pem;
  client->set_tls(options.tls);
  EXPECT_EQ(open()->read(scope), "1");
  EXPECT_EQ(old->read(scope), "0");
  EXPECT_EQ(old->try_read({}), std::nullopt);

  const test::Certificate identity = ca.issue("me");
  client->set_tls({.ca_certs = ca.pem, .certificates = identity.pem, .key = identity.key});
  EXPECT_THAT([&] { old->read(scope); }, fails(Code::Unreachable, ""));
  EXPECT_EQ(open()->read(scope), "2");
}

TEST_F(Http2, RunsThroughAnHttpsProxysTunnel) {
  serve_numbers();
  const ScriptedServer proxy(
      [this](Exchange& exchange) {
        exchange.send_raw("HTTP/1.1 200 OK\r\n\r\n");
        exchange.relay(server->port());
      },
      {.tls = ca.server(), .http2 = true});
  options.proxy = parse_proxy_url(proxy.url());
  for (const auto& stream : {open(), open()}) EXPECT_EQ(stream->read(scope), "0");
  EXPECT_THAT(proxy.requests(), testing::SizeIs(1));
}

TEST_F(Http2, RunsThroughASocks5Proxy) {
  using std::string_literals::operator""s;
  serve_numbers();
  const ScriptedServer proxy(test::Script(), {.on_connect = [this](Exchange& exchange) {
                               EXPECT_EQ(exchange.read_raw(3), "\5\1\0"s);
                               exchange.send_raw("\5\0"s);
                               // This asks to connect to 127.0.0.1, and ends with the port.
                               EXPECT_THAT(exchange.read_raw(10), testing::StartsWith("\5\1\0\1\177\0\0\1"s));
                               exchange.send_raw("\5\0\0\3\1p\0\0"s);
                               exchange.relay(server->port());
                             }});
  options.proxy = parse_proxy_url(concat("socks5://127.0.0.1:", proxy.port()));
  for (const auto& stream : {open(), open()}) EXPECT_EQ(stream->read(scope), "0");
}

TEST_F(Http2, SaysWhatIsWrongWithAServerThatBreaksTheProtocolOrAllowsNoStreams) {
  serve([](Http2Peer& peer, std::size_t) {
    peer.send(Http2Peer::Type::Ping, 0, peer.next_request(), "8 bytes.");
  });
  EXPECT_THAT([&] { open(); }, fails(Code::Unreachable, "not valid HTTP/2: PROTOCOL_ERROR"));

  serve_numbers(0);
  EXPECT_THAT([&] { Client(parse_url(server->url()), options).open_async({}, scope); },
              fails(Code::Unreachable, "takes no requests"));
}

TEST_F(Http2, CancellationEndsTheWaitForAResponse) {
  std::stop_source stop;
  serve([stop](Http2Peer& peer, std::size_t) {
    peer.next_request();
    std::stop_source(stop).request_stop();
  });
  EXPECT_THAT(
      [&] { Client(parse_url(server->url()), options).open_async({}, os::CancelScope(stop.get_token())); },
      fails(Code::Cancelled, ""));
  EXPECT_TRUE(server->wait_for_open_connections(0));
}

TEST_F(Http2, IsNotUsedIfEitherSideDeclines) {
  for (const bool server_declines : {true, false}) {
    const ScriptedServer http1([](Exchange& exchange) { exchange.reply(200, "HTTP/1.1"); },
                               {.tls = ca.server(), .http2 = !server_declines});
    options.http2.enabled = server_declines;
    EXPECT_EQ(Client(parse_url(http1.url()), options).open_async({}, scope)->read_all(100, scope),
              "HTTP/1.1");
  }
}

TEST(AsyncHttp1, TellsItsReaderWhenBytesArriveAndClosesWithTheStream) {
  std::atomic<bool> may_send = false;
  const ScriptedServer server([&](Exchange& exchange) {
    exchange.start_chunked();
    while (!may_send && !exchange.closed(1ms)) {
    }
    exchange.send_chunk("event");
    exchange.hang();
  });
  std::atomic<int> calls = 0;
  auto stream = Client(parse_url(server.url())).open_async({}, {});
  EXPECT_EQ(stream->try_read([&] { ++calls; }), std::nullopt);
  may_send = true;
  ASSERT_TRUE(test::eventually([&] { return calls.load(); }, 1));
  EXPECT_EQ(stream->try_read({}), "event");
  stream.reset();
  EXPECT_TRUE(server.wait_for_open_connections(0));
}

TEST(AsyncHttp1, HoldsLittleOfABodyThatNobodyReadsAndLosesNoneOfIt) {
  const std::string body(8 * Inbox::capacity, 'x');
  const ScriptedServer server([&](Exchange& exchange) { exchange.reply(200, body); });
  Client client(parse_url(server.url()));
  const auto unread = client.open_async({}, {});
  EXPECT_EQ(client.open_async({}, {})->read_all(body.size(), {}).size(), body.size());

  const std::size_t held = unread->read({}).size();
  EXPECT_LT(held, 2 * Inbox::capacity);
  EXPECT_EQ(held + unread->read_all(body.size(), {}).size(), body.size());
}

TEST(AsyncHttp1, RefusesAnythingButAGet) {
  Client client(parse_url("http://127.0.0.1:1"));
  EXPECT_THAT([&] { client.open_async({.method = "POST"}, {}); }, fails(Code::Invalid, "only a GET"));
}

}  // namespace
}  // namespace davit::net
