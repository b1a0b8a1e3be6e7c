#include "api/client.hpp"

#include "api/response.hpp"
#include "support/scripted_server.hpp"

#include <davit/json.hpp>
#include <davit/testing/checks.hpp>
#include <davit/text.hpp>

#include <gmock/gmock.h>

#include <random>

namespace davit::api {
namespace {

using namespace std::chrono_literals;
using test::error_from;
using test::Exchange;
using test::fails;
using test::ScriptedServer;
using testing::ElementsAre;
using testing::IsEmpty;

const Request get{.path = "/api/v1/pods"};
const Request post{.method = Method::Post, .path = "/api/v1/namespaces/a/pods", .body = "{}"};
const Request put{.method = Method::Put, .path = "/api/v1/namespaces/a/pods/b", .body = "{}"};
const ClientOptions hasty{.retry_pause = 1ms};

void say_ok(Exchange& exchange) {
  exchange.reply(200, "ok");
}

test::Script always(int status, std::string body = "", test::Headers headers = {}) {
  return [status, body = std::move(body), headers = std::move(headers)](Exchange& exchange) {
    exchange.reply(status, body, headers);
  };
}

/// The outcome of one request to a server that follows `script`.
struct Failure {
  Error error;
  std::size_t sends = 0;
};

Failure failure_of(const Request& request, test::Script script, const os::CancelScope& scope = {}) {
  ScriptedServer server(std::move(script));
  Client client({.server = server.url()}, hasty);
  return {error_from([&] { client.send(request, scope); }), server.requests().size()};
}

TEST(ApiClient, HasTheStatedDefaults) {
  const ClientOptions options;
  EXPECT_EQ(options.request_timeout, 60s);
  EXPECT_EQ(options.retry_pause, 1s);
  EXPECT_EQ(options.reload_interval, 60s);
  EXPECT_FALSE(options.max_writes_in_flight);
}

TEST(ApiClient, SaysWhoItIsAndEncodesTheQuery) {
  ScriptedServer server(say_ok);
  Client client({.server = server.url()});
  EXPECT_EQ(client.authority(), concat("127.0.0.1:", server.port()));
  client.send({.method = Method::Patch,
               .path = "/p",
               .query = {{"labelSelector", "a in (b,c),d!=e+f&g"}},
               .body = "[]",
               .content_type = "application/json-patch+json"},
              {});
  const test::Received seen = server.requests().at(0);
  EXPECT_EQ(seen.method + seen.body, "PATCH[]");
  EXPECT_EQ(seen.parameter("labelSelector"), "a in (b,c),d!=e+f&g");
  EXPECT_EQ(seen.header("content-type"), "application/json-patch+json");
  EXPECT_EQ(seen.header("accept"), "application/json");
  EXPECT_EQ(seen.header("accept-encoding"), "");
  EXPECT_THAT(seen.header("user-agent"),
              testing::MatchesRegex(R"(davit/[0-9]+\.[0-9]+\.[0-9]+ \(linux/[a-z0-9_]+\))"));
}

TEST(ApiClient, Impersonates) {
  ScriptedServer server(say_ok);
  Client({.server = server.url(),
          .impersonation =
              {.user = "ann", .uid = "7", .groups = {"a", "b"}, .extra = {{"x.io/scope", {"1", "2"}}}}})
      .send(get, {});
  const test::Received seen = server.requests().at(0);
  EXPECT_EQ(seen.header("impersonate-user") + seen.header("impersonate-uid"), "ann7");
  EXPECT_THAT(seen.header_values("impersonate-group"), ElementsAre("a", "b"));
  EXPECT_THAT(seen.header_values("impersonate-extra-x.io%2fscope"), ElementsAre("1", "2"));

  EXPECT_THAT([&] { Client({.server = server.url(), .impersonation = {.groups = {"a"}}}); },
              fails(Code::Invalid, "without a user"));
  EXPECT_THAT([&] { Client({.server = server.url(), .impersonation = {.user = "a\nb"}}); },
              fails(Code::Invalid, "control character"));
}

TEST(ApiClient, GoesThroughTheClustersProxy) {
  ScriptedServer server(say_ok);
  ScriptedServer proxy([&](Exchange& exchange) {
    exchange.reply(200);
    exchange.relay(server.port());
  });
  EXPECT_EQ(Client({.server = server.url(), .proxy_url = proxy.url()}).send(get, {}), "ok");
  EXPECT_EQ(proxy.requests().size(), 1);
}

TEST(Retries, AWriteWaitsAsLongAsTheServerAsks) {
  ScriptedServer server([](Exchange& exchange) {
    exchange.request().number < 2 ? exchange.reply(429, "", {{"Retry-After", "1"}})
                                  : exchange.reply(201, "made");
  });
  std::vector<std::string> attempts;
  Client client(
      {.server = server.url()},
      {.on_attempt = [&](std::string_view method, int code) { attempts.push_back(concat(method, code)); },
       .retry_pause = 0s});
  const os::Instant start = os::Clock::now();
  EXPECT_EQ(client.send(post, {}), "made");
  EXPECT_GE(os::Clock::now() - start, 2s);
  EXPECT_THAT(attempts, ElementsAre("POST429", "POST429", "POST201"));
  EXPECT_EQ(server.requests().back().body, "{}");
}

TEST(Retries, EndAfterElevenSends) {
  for (const test::Script& script :
       {always(429, "", {{"Retry-After", "0"}}), always(429), always(429, "", {{"Retry-After", "soon"}}),
        always(503, "", {{"Retry-After", "0"}})}) {
    const Failure failure = failure_of(put, script);
    EXPECT_EQ(failure.error.code(), Code::Refused);
    EXPECT_EQ(failure.sends, 11);
  }
  EXPECT_EQ(failure_of(post, always(429)).sends, 11);
}

TEST(Retries, AWriteThatCouldTakeEffectTwiceIsNotResentAfterA5xx) {
  const Request json_patch{
      .method = Method::Patch, .path = put.path, .body = "[]", .content_type = "application/json-patch+json"};
  for (const Request& request : {post, json_patch}) {
    for (const int status : {500, 503, 504}) {
      const Failure failure = failure_of(request, always(status, "", {{"Retry-After", "0"}}));
      EXPECT_EQ(failure.error.http_code(), status);
      EXPECT_EQ(failure.sends, 1);
    }
  }
}

TEST(Retries, OtherRefusalsGoToTheCaller) {
  const test::Headers now{{"Retry-After", "0"}};
  for (const test::Script& script :
       {always(500), always(503, "", {{"Retry-After", "-1"}}), always(409, "", now), always(401),
        always(302, "", {{"Location", "/elsewhere"}}),
        always(504, R"({"kind":"Status","details":{"causes":[{"reason":"ResourceVersionTooLarge"}]}})", now),
        always(504, R"({"kind":"Status","message":"Timeout: Too large resource version: 9, current: 5"})",
               now)}) {
    const Failure failure = failure_of(get, script);
    EXPECT_EQ(failure.sends, 1) << failure.error.what();
  }
}

TEST(Retries, AWaitPastTheDeadlineIsNotBegun) {
  const Failure failure = failure_of(get, always(429, "", {{"Retry-After", "4294967295"}}));
  EXPECT_EQ(failure.error.http_code(), 429);
  EXPECT_EQ(failure.sends, 1);
}

TEST(Retries, CancellingTheWaitLeavesAWritesOutcomeUnknownOnlyAfterA5xx) {
  for (const auto& [status, code] : {std::pair{429, Code::Cancelled}, std::pair{504, Code::OutcomeUnknown}}) {
    ScriptedServer server(always(status, "", {{"Retry-After", "50"}}));
    std::stop_source stop;
    Client client({.server = server.url()},
                  {.on_attempt = [&](std::string_view, int) { stop.request_stop(); }});
    EXPECT_THAT([&] { client.send(put, os::CancelScope(stop.get_token())); }, fails(code, "cancelled"));
  }
}

TEST(Retries, AGetSurvivesLostConnectionsUpToTenTimes) {
  ScriptedServer server([](Exchange& exchange) {
    if (exchange.request().number == 10) return say_ok(exchange);
    exchange.start_chunked();
    exchange.send_chunk("part");
    exchange.cut();
  });
  EXPECT_EQ(Client({.server = server.url()}, hasty).send(get, {}), "ok");

  const Failure failure = failure_of(get, &Exchange::cut);
  EXPECT_EQ(failure.error.code(), Code::Unreachable);
  EXPECT_EQ(failure.sends, 11);
}

TEST(Retries, APooledConnectionThatTheServerClosedHarmsNeitherAGetNorAPost) {
  ScriptedServer server(say_ok);
  Client client({.server = server.url()}, {.retry_pause = 1h});
  client.send(get, {});
  for (const Request& request : {get, post}) {
    server.close_connections();
    ASSERT_TRUE(server.wait_for_open_connections(0));
    EXPECT_EQ(client.send(request, {}), "ok");
  }
  EXPECT_EQ(server.requests().size(), 3);
}

TEST(Retries, AWriteCutAfterItWasSentIsNeverResent) {
  ScriptedServer server(
      [](Exchange& exchange) { exchange.request().method == "GET" ? say_ok(exchange) : exchange.cut(); });
  std::vector<int> codes;
  Client client(
      {.server = server.url()},
      {.on_attempt = [&](std::string_view, int code) { codes.push_back(code); }, .retry_pause = 0s});
  client.send(get, {});
  for (int i = 0; i < 2; ++i) {  // The first request uses a pooled connection, and the second a new one.
    EXPECT_THAT([&] { client.send(post, {}); },
                fails(Code::OutcomeUnknown, "POST /api/v1/namespaces/a/pods: it was sent"));
  }
  EXPECT_EQ(server.requests().size(), 3);
  EXPECT_THAT(codes, ElementsAre(200, 0, 0));
}

TEST(Deadlines, ASilentPeerFailsTheCallByItsDeadline) {
  ScriptedServer server([](Exchange& exchange) {
    if (exchange.request().path == get.path) exchange.start_chunked();
    exchange.hang();
  });
  EXPECT_THAT([&] { Client({.server = server.url()}).send(get, os::CancelScope().within(50ms)); },
              fails(Code::TimedOut, "GET /api/v1/pods: "));
  EXPECT_THAT([&] { Client({.server = server.url()}, {.request_timeout = 50ms}).send(get, {}); },
              fails(Code::TimedOut, "timed out"));
  EXPECT_THAT([&] { Client({.server = server.url()}).send(post, os::CancelScope().within(500ms)); },
              fails(Code::OutcomeUnknown, "timed out"));
}

TEST(Refusals, KeepTheServersStatus) {
  const Json status = Json::parse(R"({"kind":"Status","code":403,"reason":"Forbidden","message":"no more",
      "details":{"causes":[{"reason":"NamespaceTerminating"}]},"new":1})");
  const Error error = failure_of(post, always(403, status.dump())).error;
  EXPECT_STREQ(error.what(), "POST /api/v1/namespaces/a/pods: no more");
  EXPECT_EQ(error.status(), status);
  EXPECT_TRUE(error.has_cause("NamespaceTerminating"));
}

TEST(Refusals, ABodyThatIsNoStatusYieldsOneFromTheCode) {
  const Error html = failure_of(get, always(502, "<html>oops</html>", {{"Content-Type", "text/html"}})).error;
  EXPECT_EQ(html.code(), Code::Refused);
  EXPECT_EQ(html.http_code(), 502);
  EXPECT_EQ(html.status()["kind"], "Status");
  EXPECT_STREQ(html.what(), "GET /api/v1/pods: the server answered 502 Bad Gateway");

  const Error text =
      error_from_response(Method::Get, {404, {{"content-type", "text/plain"}}, "404 page not found\n"});
  EXPECT_FALSE(text.is_not_found());
  EXPECT_TRUE(text.has_cause(not_a_status));
  EXPECT_STREQ(text.what(), R"(the server answered 404 Not Found: "404 page not found")");
  EXPECT_FALSE(error_from_response(Method::Post, {.status = 409}).is_already_exists());
  EXPECT_FALSE(error_from_response(Method::Put, {.status = 409, .body = "[1]"}).is_conflict());
  EXPECT_TRUE(
      error_from_response(Method::Put, {.status = 409, .body = R"({"kind":"Status"})"}).is_conflict());
  EXPECT_EQ(error_from_response(Method::Get, {.status = 410, .body = R"({"kind":"Status","code":"x"})"})
                .http_code(),
            410);
}

TEST(Warnings, EachDistinctTextIsLoggedOnce) {
  ScriptedServer server(
      always(200, "ok",
             {{"Warning", R"(299 - "old field")"}, {"Warning", R"(299 - "old kind")"}, {"Warning", "\""}}));
  Client client({.server = server.url()});
  testing::internal::CaptureStderr();
  client.send(get, {});
  client.send(post, {});
  const std::string logged = testing::internal::GetCapturedStderr();
  EXPECT_THAT(split(trim(logged), '\n'),
              ElementsAre(testing::HasSubstr("old field"), testing::HasSubstr("old kind")));
}

TEST(Warnings, AreReadFromAList) {
  EXPECT_THAT(parse_warnings(R"(299 - "a, \"b\"" "date", 110 cache "stale",299 host:1 "c")"),
              ElementsAre("a, \"b\"", "c"));
  EXPECT_THAT(parse_warnings(R"(299 - "unfinished\)"), IsEmpty());

  std::mt19937 random(1);
  for (int round = 0; round < 1000; ++round) {
    std::string text = "t";
    while (random() % 8 != 0) text += "\"\\, a"[random() % 5];
    EXPECT_THAT(parse_warnings(concat("299 - ", quote(text), ", 299 - ", quote(text))),
                ElementsAre(text, text));
    EXPECT_THAT(parse_warnings(text), IsEmpty());
  }
}

TEST(Watches, AreNotBoundByTheRequestTimeoutButEndWithTheirScope) {
  ScriptedServer server([](Exchange& exchange) {
    exchange.start_chunked();
    exchange.send_chunk("e");
    exchange.hang();
  });
  std::stop_source stop;
  Client client({.server = server.url()}, {.request_timeout = 0s});
  const auto stream = client.open(get, os::CancelScope(stop.get_token()));
  EXPECT_EQ(stream->read(), "e");
  stop.request_stop();
  EXPECT_THAT([&] { stream->read(); }, fails(Code::Cancelled, "GET /api/v1/pods: cancelled"));
}

TEST(Watches, AreRetriedAndRefusedLikeOtherRequests) {
  ScriptedServer server([](Exchange& exchange) {
    exchange.request().number == 0 ? exchange.reply(429)
                                   : exchange.reply(410, R"({"kind":"Status","reason":"Expired"})");
  });
  EXPECT_EQ(error_from([&] { Client({.server = server.url()}, hasty).open(get, {}); }).reason(), "Expired");
}

TEST(Watches, ACutIsAnErrorAndNotAnEnd) {
  ScriptedServer server([](Exchange& exchange) {
    exchange.start_chunked();
    if (exchange.request().number == 0) exchange.cut();
  });
  Client client({.server = server.url()});
  EXPECT_THAT([&] { client.open(get, {})->read(); }, fails(Code::Unreachable, "closed"));
  EXPECT_EQ(client.open(get, {})->read(), "");
}

}  // namespace
}  // namespace davit::api
