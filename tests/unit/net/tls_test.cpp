#include "net/client.hpp"
#include "net/proxy.hpp"
#include "support/certificates.hpp"

#include <davit/testing/checks.hpp>
#include <davit/text.hpp>

#include <gmock/gmock.h>

namespace davit::net {
namespace {

using namespace std::chrono_literals;
using namespace std::string_literals;
using test::Certificate;
using test::Exchange;
using test::fails;
using test::ScriptedServer;
using testing::ElementsAre;
using testing::IsEmpty;

void reply_ok(Exchange& exchange) {
  exchange.reply(200, "ok");
}

std::string get(const std::string& url, ClientOptions options) {
  return Client(parse_url(url), std::move(options)).send({}, {}).body;
}

class Tls : public testing::Test {
 protected:
  const Certificate ca = Certificate::root("ca");
  const TlsOptions trusting{.ca_certs = ca.pem};
};

TEST_F(Tls, ChecksTheAddressAndSendsNoSniForIt) {
  ScriptedServer server(reply_ok, {.tls = ca.server("IP:127.0.0.1")});
  EXPECT_EQ(get(server.url(), {.tls = trusting}), "ok");
  EXPECT_EQ(server.requests().at(0).server_name, "");

  server.set_identity(ca.server("IP:127.0.0.2,DNS:127.0.0.1"));
  EXPECT_THAT([&] { get(server.url(), {.tls = trusting}); }, fails(Code::Unreachable, "IP address mismatch"));
}

TEST_F(Tls, ChecksAnIpv6Address) {
  // The address is given as the server name, so that the test also works on a machine with no IPv6.
  ScriptedServer server(reply_ok, {.tls = ca.server("IP:fd00::1")});
  EXPECT_EQ(get(server.url(), {.tls = trusting, .server_name = "fd00::1"}), "ok");
  EXPECT_THAT([&] { get(server.url(), {.tls = trusting, .server_name = "fd00::2"}); },
              fails(Code::Unreachable, "IP address mismatch"));
}

TEST_F(Tls, TheServerNameReplacesTheHostInSniAndTheCheckButNotInTheHeader) {
  const ClientOptions options{.tls = trusting, .server_name = "api.test"};
  ScriptedServer server(reply_ok, {.tls = ca.server("DNS:api.test")});
  EXPECT_EQ(get(server.url(), options), "ok");
  EXPECT_EQ(server.requests().at(0).server_name, "api.test");
  EXPECT_EQ(server.requests().at(0).header("host"), concat("127.0.0.1:", server.port()));

  for (const char* names : {"DNS:other.test", "IP:127.0.0.1", "DNS:a*.test"}) {
    server.set_identity(ca.server(names));
    EXPECT_THAT([&] { get(server.url(), options); }, fails(Code::Unreachable, "hostname mismatch")) << names;
  }
  for (const char* name : {".", ".test"}) {
    EXPECT_THAT([&] { get(server.url(), {.tls = trusting, .server_name = name}); },
                fails(Code::Invalid, "is not a valid server name"));
  }
}

TEST_F(Tls, TheCommonNameIsNotAName) {
  const Certificate leaf = ca.issue("api.test");
  ScriptedServer server(reply_ok, {.tls = {{leaf.pem, leaf.key}}});
  EXPECT_THAT([&] { get(server.url(), {.tls = trusting, .server_name = "api.test"}); },
              fails(Code::Unreachable, "hostname mismatch"));
}

TEST_F(Tls, RefusesAnUnknownCaOrAnExpiredCertificateUnlessInsecure) {
  ScriptedServer server(reply_ok, {.tls = Certificate::root("stranger").server()});
  const std::string refusal =
      concat("cannot start TLS with 127.0.0.1:", server.port(), ": its certificate failed verification");
  EXPECT_THAT([&] { get(server.url(), {.tls = trusting}); }, fails(Code::Unreachable, refusal));
  EXPECT_THAT([&] { get(server.url(), {}); }, fails(Code::Unreachable, refusal));

  const Certificate old = ca.issue("old", {.names = "IP:127.0.0.1", .expired = true});
  server.set_identity({old.pem, old.key});
  EXPECT_THAT([&] { get(server.url(), {.tls = trusting}); }, fails(Code::Unreachable, "expired"));
  EXPECT_THAT(server.requests(), IsEmpty());
  EXPECT_EQ(get(server.url(), {.tls = {.insecure = true}}), "ok");
}

TEST_F(Tls, EveryCertificateOfTheBundleIsAnAnchor) {
  const Certificate middle = ca.issue("middle", {.ca = true});
  ScriptedServer server(reply_ok, {.tls = middle.server()});
  EXPECT_EQ(
      get(server.url(), {.tls = {.ca_certs = Certificate::root("other").pem + "# note\n" + middle.pem}}),
      "ok");
}

TEST_F(Tls, SendsTheWholeClientChainWithAKeyInAnyForm) {
  const Certificate middle = ca.issue("middle", {.ca = true});
  ScriptedServer server(reply_ok, {.tls = ca.server()});
  for (const auto form : {test::KeyForm::Pkcs8, test::KeyForm::Sec1, test::KeyForm::Pkcs1}) {
    const Certificate leaf = middle.issue("leaf", {.key_form = form});
    get(server.url(), {.tls = {.ca_certs = ca.pem, .certificates = leaf.pem + middle.pem, .key = leaf.key}});
    EXPECT_THAT(server.requests().back().peer_certificates, ElementsAre("leaf", "middle"));
  }
}

TEST_F(Tls, SaysWhatIsWrongWithPem) {
  const Certificate locked = ca.issue("locked", {.key_form = test::KeyForm::Encrypted});
  EXPECT_THAT([] { check_certificates(""); }, fails(Code::Invalid, "no certificate"));
  EXPECT_THAT([&] { check_certificates(ca.pem + ca.pem.substr(0, 200)); },
              fails(Code::Invalid, "certificate 2 is malformed"));
  EXPECT_THAT([&] { check_key_pair(locked.pem, locked.key); },
              fails(Code::Invalid, "unencrypted private key"));
  EXPECT_THAT([&] { check_key_pair(locked.pem, ca.key); }, fails(Code::Invalid, "does not belong"));
}

TEST_F(Tls, AHandshakeHasItsOwnTimeLimit) {
  ScriptedServer server(reply_ok, {.on_connect = &Exchange::hang});
  EXPECT_THAT(
      [&] { get(concat("https://127.0.0.1:", server.port()), {.tls = trusting, .handshake_timeout = 20ms}); },
      fails(Code::Unreachable, "timed out"));
}

TEST_F(Tls, WritingToAClosedConnectionRaisesNoSignal) {
  ScriptedServer server(reply_ok, {.tls = ca.server(), .on_connect = &Exchange::cut});
  Client client(parse_url(server.url()), {.tls = trusting});
  const std::string body(4 << 20, 'x');
  const auto once_closed = [&] { EXPECT_TRUE(server.wait_for_open_connections(0)); };
  EXPECT_THAT([&] { client.send({.method = "POST", .body = body, .before_send = once_closed}, {}); },
              fails(Code::OutcomeUnknown, ""));
}

class Proxy : public Tls {
 protected:
  void tunnel(Exchange& exchange) const {
    exchange.send_raw("HTTP/1.1 200 Connection established\r\n\r\n");
    exchange.relay(server.port());
  }

  ScriptedServer server{[](Exchange& exchange) { exchange.reply(200, exchange.request().body + "ok"); },
                        {.tls = ca.server("DNS:localhost,IP:127.0.0.1,IP:::1")}};
};

TEST_F(Proxy, TunnelsWithConnectAndKeepsItsPasswordFromTheServer) {
  ScriptedServer proxy([&](Exchange& exchange) { tunnel(exchange); });
  const std::string authority = concat("[::1]:", server.port());
  EXPECT_EQ(get("https://" + authority,
                {.tls = trusting, .proxy = parse_proxy_url(concat("a%40b:pw@127.0.0.1:", proxy.port()))}),
            "ok");

  const test::Received asked = proxy.requests().at(0);
  EXPECT_EQ(asked.method + " " + asked.target, "CONNECT " + authority);
  EXPECT_EQ(asked.header("proxy-authorization"), "Basic YUBiOnB3");
  EXPECT_EQ(server.requests().at(0).header("proxy-authorization"), "");
  EXPECT_EQ(server.requests().at(0).header("host"), authority);
}

TEST_F(Proxy, AnHttpsProxyIsVerifiedAndNotShownTheClientCertificate) {
  const Certificate me = ca.issue("me");
  ScriptedServer proxy([&](Exchange& exchange) { tunnel(exchange); }, {.tls = ca.server()});
  const ClientOptions options{.tls = {.ca_certs = ca.pem, .certificates = me.pem, .key = me.key},
                              .proxy = parse_proxy_url(proxy.url())};
  Client client(parse_url(server.url()), options);
  const std::string body(1 << 20, 'x');
  for (int i = 0; i < 2; ++i)
    EXPECT_TRUE(client.send({.method = "POST", .body = body}, {}).body == body + "ok");
  ASSERT_EQ(proxy.requests().size(), 1);
  EXPECT_THAT(proxy.requests()[0].peer_certificates, IsEmpty());
  EXPECT_THAT(server.requests().at(0).peer_certificates, ElementsAre("me"));

  proxy.set_identity(ca.server("DNS:other.test"));
  EXPECT_THAT([&] { get(server.url(), options); },
              fails(Code::Unreachable, "cannot start TLS with the proxy"));
}

TEST_F(Proxy, ARefusalIsAnErrorAndNotADirectConnection) {
  ScriptedServer proxy([](Exchange& exchange) { exchange.reply(407); });
  EXPECT_THAT(
      [&] { get(server.url(), {.tls = trusting, .proxy = parse_proxy_url(proxy.url())}); },
      fails(Code::Unreachable, concat("through the proxy 127.0.0.1:", proxy.port(), ": it answered 407")));
  EXPECT_THAT(server.requests(), IsEmpty());
}

TEST_F(Proxy, Socks5LogsInAndIsGivenTheNameToResolve) {
  const std::string port{static_cast<char>(server.port() / 256), static_cast<char>(server.port() % 256)};
  ScriptedServer proxy(reply_ok, {.on_connect = [&](Exchange& exchange) {
                         EXPECT_EQ(exchange.read_raw(4), "\5\2\0\2"s);
                         exchange.send_raw("\5\2");
                         EXPECT_EQ(exchange.read_raw(7), "\1\2me\2pw");
                         exchange.send_raw("\1\0"s);
                         EXPECT_EQ(exchange.read_raw(16), "\5\1\0\3\11localhost"s + port);
                         exchange.send_raw("\5\0\0\3\1p\0\0"s);
                         exchange.relay(server.port());
                       }});
  EXPECT_EQ(
      get(concat("https://localhost:", server.port()),
          {.tls = trusting, .proxy = parse_proxy_url(concat("socks5://me:pw@127.0.0.1:", proxy.port()))}),
      "ok");
}

TEST_F(Proxy, Socks5SaysWhyItRefused) {
  ScriptedServer proxy(reply_ok, {.on_connect = [](Exchange& exchange) {
                         EXPECT_EQ(exchange.read_raw(3), "\5\1\0"s);
                         exchange.send_raw("\5\0"s);
                         EXPECT_EQ(exchange.read_raw(10).substr(0, 8), "\5\1\0\1\177\0\0\1"s);
                         exchange.send_raw("\5\2\0\1\0\0\0\0\0\0"s);
                       }});
  const ClientOptions options{.tls = trusting,
                              .proxy = parse_proxy_url(concat("socks5://127.0.0.1:", proxy.port()))};
  EXPECT_THAT([&] { get(server.url(), options); },
              fails(Code::Unreachable, "its rules forbid the connection"));
}

}  // namespace
}  // namespace davit::net
