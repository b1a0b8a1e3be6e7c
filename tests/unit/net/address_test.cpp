#include "net/proxy.hpp"
#include "net/url.hpp"

#include <davit/base64.hpp>
#include <davit/testing/checks.hpp>

#include <gmock/gmock.h>

#include <map>
#include <random>

namespace davit::net {
namespace {

using test::fails;
using testing::HasSubstr;
using testing::Not;

std::string random_bytes(std::mt19937& random, std::string_view alphabet = {}) {
  std::string bytes(random() % 24, '\0');
  for (char& byte : bytes)
    byte = alphabet.empty() ? static_cast<char>(random()) : alphabet[random() % alphabet.size()];
  return bytes;
}

TEST(Url, HasTheUsualPortUnlessGivenOne) {
  EXPECT_EQ(parse_url("https://API.test").authority(), "api.test:443");
  EXPECT_EQ(parse_url("HTTP://api.test/a").authority(), "api.test:80");
  EXPECT_EQ(parse_url("https://api.test:443").host_header(), "api.test");
  EXPECT_EQ(parse_url("https://api.test:80").host_header(), "api.test:80");
}

TEST(Url, BracketsAnIpv6AddressOnlyWhereAPortCouldFollow) {
  const Url url = parse_url("https://" + join_host_port("fd00::1", "443"));
  EXPECT_EQ(url.host, "fd00::1");
  EXPECT_EQ(url.authority(), "[fd00::1]:443");
  EXPECT_EQ(url.host_header(), "[fd00::1]");
}

TEST(Url, DecodesTheUserButNotThePath) {
  const Url url = parse_url("http://a%40b:p%3Aw@proxy.test:3128/x%2Fy?q=%20");
  EXPECT_EQ(url.user, "a@b");
  EXPECT_EQ(url.password, "p:w");
  EXPECT_EQ(url.path, "/x%2Fy");
  EXPECT_EQ(url.query, "q=%20");
}

TEST(Url, RefusesWhatIsMalformedWithoutShowingThePassword) {
  for (const char* text : {"", "h", "https://", "https://u:secret@h:0", "https://u:secret@h:65536",
                           "https://h:99999999999", "https://u:secret@h h", "https://a%0d%0ab",
                           "https://fd00::1", "https://h:44x3", "https://[fd00::1"}) {
    const Error error = test::error_from([&] { parse_url(text); });
    EXPECT_EQ(error.code(), Code::Invalid) << text;
    EXPECT_THAT(error.what(), Not(HasSubstr("secret")));
  }
}

TEST(Url, AnyTextSurvivesInAPathAndAQuery) {
  std::mt19937 random(1);
  for (int round = 0; round < 500; ++round) {
    const std::string segment = "s" + random_bytes(random);
    const Fields query{{"k" + random_bytes(random), random_bytes(random)}, {"plus", "a+b c&d=e"}};
    std::string text = "/" + encode_segment(segment);
    append_query(text, query);
    const auto target = parse_target(text);
    ASSERT_TRUE(target) << text;
    EXPECT_EQ(target->path, "/" + segment);
    EXPECT_EQ(target->query, query);
  }
}

TEST(Url, ParametersJoinAQueryThatIsAlreadyThere) {
  std::string target = "/p?a=1";
  append_query(target, {{"b", "2"}});
  EXPECT_EQ(target, "/p?a=1&b=2");
}

TEST(Url, WhateverIsAcceptedHasAnAuthorityThatReadsBack) {
  std::mt19937 random(2);
  int accepted = 0;
  for (int round = 0; round < 3000; ++round) {
    Url url;
    try {
      url = parse_url("https://" + random_bytes(random, "ab1:/@[].%0 ?"));
    } catch (const Error&) {
      continue;
    }
    ++accepted;
    EXPECT_EQ(parse_url("https://" + url.authority()).host, url.host);
  }
  EXPECT_GT(accepted, 50);
}

TEST(Base64, ReadsWhatItWritesAndSkipsLineBreaks) {
  EXPECT_EQ(encode_base64("davit"), "ZGF2aXQ=");
  EXPECT_EQ(decode_base64("ZGF2\r\naXQ=\n"), "davit");
  std::mt19937 random(3);
  for (int round = 0; round < 500; ++round) {
    const std::string bytes = random_bytes(random);
    EXPECT_EQ(decode_base64(encode_base64(bytes)), bytes);
  }
}

TEST(Base64, RefusesOtherAlphabetsAndBadPadding) {
  for (const char* text : {"ZGF2aXQ", "ZG=2aXQ=", "Z===", "====", "ZGF2 aXQ", "a-b_"}) {
    EXPECT_THAT([&] { decode_base64(text); }, fails(Code::Invalid, "not base64")) << text;
  }
}

using Variables = std::map<std::string, std::string>;

std::string proxy_for(std::string_view server, Variables variables) {
  return proxy_from_environment(parse_url(server), [&](const std::string& name) { return variables[name]; });
}

TEST(ProxyChoice, NoProxyTakesNetworksAndSubdomains) {
  const Variables variables{{"HTTPS_PROXY", "http://p:3128"}, {"NO_PROXY", "10.0.0.0/8,.corp.io"}};
  EXPECT_EQ(proxy_for("https://10.1.2.3", variables), "");
  EXPECT_EQ(proxy_for("https://a.corp.io", variables), "");
  EXPECT_EQ(proxy_for("https://corp.io", variables), "http://p:3128");
  EXPECT_EQ(proxy_for("https://11.1.2.3", variables), "http://p:3128");
}

TEST(ProxyChoice, FollowsTheServersSchemeAndPrefersUpperCase) {
  EXPECT_EQ(proxy_for("https://h", {{"HTTP_PROXY", "a"}}), "");
  EXPECT_EQ(proxy_for("http://h", {{"HTTP_PROXY", "a"}, {"HTTPS_PROXY", "b"}}), "a");
  EXPECT_EQ(proxy_for("https://h", {{"https_proxy", "a"}, {"HTTPS_PROXY", "b"}}), "b");
  EXPECT_EQ(proxy_for("https://h", {{"https_proxy", "a"}}), "a");
  EXPECT_EQ(proxy_for("https://h", {{"https_proxy", "a"}, {"no_proxy", "h"}}), "");
  EXPECT_EQ(proxy_for("https://h", {{"https_proxy", "a"}, {"no_proxy", "h"}, {"NO_PROXY", "x"}}), "a");
}

TEST(ProxyChoice, LoopbackIsNeverProxied) {
  for (const char* server :
       {"https://localhost", "https://127.0.0.1:6443", "https://127.9.9.9", "https://[::1]"}) {
    EXPECT_EQ(proxy_for(server, {{"HTTPS_PROXY", "p"}}), "") << server;
  }
}

TEST(ProxyChoice, AnUnknownSchemeIsAnErrorAndNotADirectConnection) {
  EXPECT_THAT([] { proxy_for("https://h", {{"HTTPS_PROXY", "socks4://p"}}); },
              fails(Code::Invalid, "HTTPS_PROXY: the proxy's scheme is \"socks4\""));
  EXPECT_EQ(parse_proxy_url("p:3128").scheme, "http");
  EXPECT_EQ(parse_proxy_url("socks5h://p").authority(), "p:1080");
}

TEST(ProxyChoice, NoProxyEntries) {
  struct Case {
    const char* list;
    const char* server;
    bool direct;
  };
  for (const auto& [list, server, direct] : std::initializer_list<Case>{
           {"", "https://h", false},
           {",, ", "https://h", false},
           {"*", "https://h", true},
           {"x, CORP.io ", "https://Corp.IO", true},
           {"corp.io", "https://a.b.corp.io", true},
           {"corp.io", "https://evilcorp.io", false},
           {"*.corp.io", "https://a.corp.io", true},
           {"*.corp.io", "https://corp.io", false},
           {"corp.io:443", "https://corp.io", true},
           {"corp.io:8443", "https://corp.io", false},
           {"10.1.2.3", "https://10.1.2.3:6443", true},
           {"10.1.2.3:443", "https://10.1.2.3:6443", false},
           {"2.3", "https://10.1.2.3", false},
           {"172.16.0.0/12", "https://172.31.255.255", true},
           {"172.16.0.0/12", "https://172.32.0.0", false},
           {"0.0.0.0/0", "https://name", false},
           {"10.0.0.0/33,10.0.0.0/,10.0.0.0/x", "https://10.0.0.0", false},
           {"10.0.0.0/8", "https://[::ffff:10.0.0.1]", true},
           {"fd00::/8", "https://[fd12::1]", true},
           {"fd00::/8", "https://253.0.0.1", false},
           {"fd00:0::1", "https://[fd00::1]", true},
           {"[fd00::1]", "https://[fd00::1]", true},
           {"[fd00::1]:443", "https://[fd00::1]", true},
           {"[fd00::1]:80", "https://[fd00::1]", false},
       }) {
    EXPECT_EQ(bypasses_proxy(parse_url(server), list), direct) << list << " for " << server;
  }
}

}  // namespace
}  // namespace davit::net
