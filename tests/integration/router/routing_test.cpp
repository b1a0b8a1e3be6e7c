// Tests where requests go, and what reaches the Sandbox.

#include "fixture.hpp"
#include "support/certificates.hpp"

#include <filesystem>
#include <semaphore>

namespace davit::test {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

using Routing = RouterTest;

TEST_F(Routing, AnswersBadHeadersAndHealthChecksItselfAndMakesNoSeriesForThem) {
  const RunningRouter router;
  const Headers::value_type id{"X-Sandbox-ID", "a"};
  for (const auto& [headers, detail] : std::map<Headers, std::string>{
           {{}, "X-Sandbox-ID header is required."},
           {{{"X-Sandbox-ID", "a.b"}}, "Invalid sandbox ID format."},
           {{id, {"x-sandbox-id", "b"}}, "Invalid sandbox ID format."},
           {{id, {"X-Sandbox-Namespace", "../a"}}, "Invalid namespace format."},
           {{id, {"X-Sandbox-Port", "65536"}}, "Invalid port format."},
           {{id, {"X-Sandbox-Pod-IP", "fe80::1%lo"}}, "Invalid target IP address."}})
    EXPECT_THAT(router.ask(headers), is_reply(400, Json{{"detail", detail}}.dump()));

  EXPECT_THAT(router.ask({}, "GET /healthz?probe"), is_reply(200, R"({"status":"ok"})"));
  EXPECT_THAT(router.ask(to("missing"), "GET /healthz"), is_bad_gateway("missing"));
  const RouterReply reply = router.ask({id, {"X-Sandbox-Namespace", "made-up"}}, "PROPFIND /");
  EXPECT_THAT(reply, is_bad_gateway("a"));
  EXPECT_THAT(reply.head, HasSubstr("content-type: application/json"));

  const std::map<std::string, std::string> labels{{"method", "other"}, {"code", "502"}};
  EXPECT_TRUE(eventually([&] { return router.host.metric("sandbox_router_requests_total", labels); }, 1));
  EXPECT_THAT(router.host.fetch("/metrics").body, Not(testing::ContainsRegex("made-up|PROPFIND")));
  for (const Audited& request : router.host.requests()) EXPECT_NE(request.resource, "leases") << request;
}

TEST_F(Routing, PassesTheRequestOnWithoutItsCredentialsAndNeverRepeatsIt) {
  const PodServer& box = serve("box");
  const RunningRouter router;
  const Headers headers = to("box", {{"Authorization", "Bearer sesame"},
                                     {"X-Forwarded-For", "192.0.2.7"},
                                     {"Origin", "https://app.test"},
                                     {"X-Sandbox-UID", uid(sandbox("box"))}});
  ASSERT_THAT(router.ask(headers, "POST /a%2Fb/../c//?q=%20&q", "payload"), is_reply(200, "box"));
  const Received seen = box.server.requests().at(0);
  EXPECT_EQ(seen.target, "/a%2Fb/../c//?q=%20&q");
  EXPECT_EQ(seen.body, "payload");
  EXPECT_THAT(seen.header_values("authorization"), IsEmpty());
  EXPECT_EQ(seen.header("origin"), "https://app.test");
  EXPECT_THAT(seen.header("host"), Not(HasSubstr("router.test")));
  EXPECT_THAT(seen.header("x-forwarded-for"), testing::EndsWith("127.0.0.1"));
  EXPECT_EQ(seen.header("x-forwarded-host"), "router.test");
  EXPECT_EQ(seen.header("x-forwarded-proto"), "http");

  EXPECT_THAT(router.ask(to("box"), "POST /cut", "once"), is_bad_gateway("box"));
  EXPECT_EQ(box.server.requests().size(), 2);
  const std::map<std::string, std::string> labels{{"method", "POST"}, {"sandbox_namespace", ns}};
  EXPECT_TRUE(eventually(
      [&] { return router.host.metric("sandbox_router_request_duration_seconds_count", labels); }, 2));
  EXPECT_EQ(router.host.writes_to("sandboxes"), 0) << "the Sandbox has no idle period";
}

TEST_F(Routing, NeitherAHeaderNorTheSandboxsStatusChoosesTheAddress) {
  serve("box");
  const PodServer decoy("decoy", pod_port);
  const RunningRouter router;
  const Headers::value_type pod_ip{"X-Sandbox-Pod-IP", address_of(decoy.host)};
  EXPECT_THAT(router.ask(to("box", {pod_ip})), is_reply(200, "box"));
  EXPECT_THAT(router.ask(to("missing", {pod_ip})), is_bad_gateway("missing"));

  // The sandbox plugin would repair the status.
  host.stop();
  cluster.patch(path("sandboxes", "box/status"), {{"status", {{"podIPs", Json::array({pod_ip.second})}}}});
  EXPECT_THAT(RunningRouter().ask(to("box")), is_reply(200, "box"));
  host.start();
  EXPECT_THAT(decoy.server.requests(), IsEmpty());
}

TEST_F(Routing, RefusesSandboxesThatMustNotBeReached) {
  serve("pooled", "{}", "labels: {agents.x-k8s.io/warm-pool-sandbox: pool}");
  serve("on-host", "podTemplate: {spec: {hostNetwork: true}}");
  serve("finished");
  set_pod_status("finished", "phase: Succeeded");
  serve("expired");
  edit("expired", long_past);
  ASSERT_TRUE(reports("expired", "Ready=False/SandboxExpired"));
  serve("box");

  const RunningRouter router;
  for (const std::string_view name : {"pooled", "on-host", "finished", "expired"})
    EXPECT_THAT(router.ask(to(name)), is_bad_gateway(name));
  EXPECT_THAT(router.ask(to("box", {{"X-Sandbox-UID", uid(sandbox("pooled"))}})), is_bad_gateway("box"));

  const Json elsewhere{{"cluster", {{"namespaces", Json::array({cluster.fresh_namespace()})}}}};
  const RunningRouter scoped("{}", {.config = elsewhere});
  EXPECT_THAT(scoped.ask(to("box")), is_bad_gateway("box"));
  for (const Audited& request : scoped.host.requests()) EXPECT_NE(request.ns, ns) << request;
  for (const PodServer& each : servers) EXPECT_THAT(each.server.requests(), IsEmpty());
}

TEST_F(Routing, AWebSocketOutlivesTheTimeoutAndAReload) {
  const PodServer& box = serve("box");
  RunningRouter router("timeout: 1s");
  const auto socket = router.begin(upgrade_to("box"), "GET /socket");
  ASSERT_EQ(socket->receive().status, 101);
  EXPECT_THAT(box.server.requests().at(0).header_values("origin"), IsEmpty());

  // This request begins later and times out, so the WebSocket has been silent for longer than the timeout.
  EXPECT_THAT(router.ask(to("box"), "GET /silent"), is_bad_gateway("box"));
  EXPECT_TRUE(echoes(*socket));
  router.reload();
  EXPECT_TRUE(echoes(*socket));
}

TEST_F(Routing, ServerSentEventsArriveOneByOne) {
  std::binary_semaphore was_read(0);
  const std::uint32_t address = random_host();
  const ScriptedServer events(
      [&](Exchange& exchange) {
        exchange.start_chunked(200, {{"Content-Type", "text/event-stream"}});
        exchange.send_chunk("data: first\n\n");
        exchange.send_chunk(was_read.try_acquire_for(default_patience) ? "data: second\n\n"
                                                                       : "data: late\n\n");
      },
      {.port = pod_port, .host = address});
  create("box");
  run_pod("box", address_of(address));

  const RunningRouter router;
  const auto client = router.begin(to("box"));
  ASSERT_EQ(client->receive().status, 200);
  EXPECT_THAT(client->wire.read_until("\n\n").value_or(""), testing::EndsWith("data: first"));
  was_read.release();
  EXPECT_THAT(client->wire.read_until("\n\n").value_or(""), testing::EndsWith("data: second"));
}

TEST_F(Routing, ReachesAPodWhoseAddressIsIpv6) {
  if (!std::filesystem::exists("/proc/net/if_inet6")) GTEST_SKIP() << "this machine has no IPv6";
  const ScriptedServer server([](Exchange& exchange) { exchange.reply(200, "box"); },
                              {.ipv6 = true, .port = pod_port});
  create("box");
  run_pod("box", "::1");
  ASSERT_THAT(RunningRouter().ask(to("box")), is_reply(200, "box"));
  EXPECT_EQ(server.requests().at(0).header("host"), concat("[::1]:", pod_port));
}

TEST_F(Routing, ServesTlsWithACertDir) {
  const PodServer& box = serve("box");
  const Certificate authority = Certificate::root("router CA");
  const ServerIdentity identity = authority.server();
  const Scratch directory;
  directory.write("tls.crt", identity.certificates);
  directory.write("tls.key", identity.key);
  const RunningRouter router(Json{{"certDir", directory.path()}}.dump());

  Command curl{{"/usr/bin/env", "curl", "--silent", "--show-error", "--noproxy", "*", "--cacert",
                directory.write("ca.crt", authority.pem), concat("https://127.0.0.1:", router.port)}};
  for (const auto& [name, value] : to("box")) curl.words.push_back(concat("-H", name, ": ", value));
  const Finished done = run(curl);
  ASSERT_EQ(done.out, "box") << done;
  EXPECT_EQ(box.server.requests().at(0).header("x-forwarded-proto"), "https");
}

}  // namespace
}  // namespace davit::test
