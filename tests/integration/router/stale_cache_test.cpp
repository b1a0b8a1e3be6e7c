// Tests a router whose watches are late, or whose API server is unreachable.

#include "fixture.hpp"
#include "support/faulty_http_proxy.hpp"

#include <davit/metadata.hpp>

#include <algorithm>
#include <thread>

namespace davit::test {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;
using testing::IsEmpty;

class LateRouter : public RouterTest {
 protected:
  // Starts a router, and waits until it has listed the objects that exist now.
  RunningRouter& start_router() {
    router_.emplace("{}", HostOptions{.cluster = {{"server", proxy.url()}}});
    must(satisfies(router_->ask(to("missing")), is_bad_gateway("missing")));
    return *router_;
  }

  // The router may open a connection to an address for one second after its confirmation.
  static void wait_until_confirmations_expire() { std::this_thread::sleep_for(1s); }

  FaultyHttpProxy proxy{cluster};

 private:
  std::optional<RunningRouter> router_;
};

TEST_F(LateRouter, NeverReachesTheSandboxThatHasTakenOverAnAddress) {
  std::optional<PodServer> at_address(std::in_place, "first Pod", pod_port);
  const std::uint32_t address = at_address->host;
  create("box");
  run_pod("box", address_of(address));
  const RunningRouter& router = start_router();
  ASSERT_THAT(router.ask(to("box")), is_reply(200, "first Pod"));

  proxy.hold_watches(true);
  finish_pod("box");
  at_address.emplace("intruder", pod_port, address);
  create("intruder");
  run_pod("intruder", address_of(address));
  serve_next_pod("box", "second Pod");
  wait_until_confirmations_expire();

  // This leaves an open connection to the address that the cache still has for the first Sandbox.
  EXPECT_THAT(router.ask(to("intruder")), is_reply(200, "intruder"));
  EXPECT_THAT(router.ask(to("box")), is_reply(200, "second Pod"));
  proxy.hold_watches(false);
  for (int i = 0; i < 20; ++i) EXPECT_THAT(router.ask(to("box")), is_reply(200, "second Pod"));
  EXPECT_EQ(at_address->server.requests().size(), 1);
}

TEST_F(LateRouter, NeverReusesAConnectionToAnEarlierPodAtTheSameAddress) {
  const PodServer& box = serve("box");
  const RunningRouter& router = start_router();
  for (int i = 0; i < 2; ++i) ASSERT_EQ(router.ask(to("box")).status, 200);
  EXPECT_EQ(box.server.requests().back().connection, 0);

  finish_pod("box");
  run_pod("box", address_of(box.host));
  EXPECT_TRUE(eventually(
      [&] { return router.ask(to("box")).status == 200 && box.server.requests().back().connection > 0; }));
}

TEST_F(LateRouter, ReachesASandboxThatWasClaimedAMomentAgo) {
  serve("box", "{}", "labels: {agents.x-k8s.io/warm-pool-sandbox: pool}");
  const RunningRouter& router = start_router();
  ASSERT_THAT(router.ask(to("box")), is_bad_gateway("box"));
  proxy.hold_watches(true);
  cluster.patch(path("sandboxes", "box"),
                yaml("metadata: {labels: {agents.x-k8s.io/warm-pool-sandbox: null}}"));
  EXPECT_THAT(router.ask(to("box")), is_reply(200, "box"));
}

TEST_F(LateRouter, ARequestThatJustMissesTheSuspensionResumesTheSandbox) {
  const Json annotations{{"davit/suspend-after-idle", "1h"},
                         {"davit/last-activity", format_time(now() - 59min)}};
  const PodServer& terminating = serve("box", "{}", Json{{"annotations", annotations}}.dump());
  const RunningRouter& router = start_router();
  proxy.hold_watches(true);
  put_to_sleep("box");

  const auto client = router.begin(to("box"));
  ASSERT_TRUE(eventually([&] { return mode_changes("box"); }, 2));
  // The Pod's cache goes on showing the terminating Pod as Ready, while the Sandbox's catches up.
  proxy.hold_watches(true, "pods");
  finish_pod("box");
  serve_next_pod("box", "resumed");
  EXPECT_THAT(client->receive(), is_reply(200, "resumed"));
  EXPECT_THAT(terminating.server.requests(), IsEmpty());
}

TEST_F(LateRouter, ARequestIsForwardedEvenIfItsActivityCannotBeWritten) {
  const Json annotations{{"davit/suspend-after-idle", "1h"},
                         {"davit/last-activity", format_time(now() - 59min)}};
  serve("box", "{}", Json{{"annotations", annotations}}.dump());
  const RunningRouter& router = start_router();
  // This is the reply that the router would get if a webhook undid its change.
  proxy.intercept(
      [](const Received& request) { return request.method == "PATCH"; },
      [unchanged = sandbox("box").dump()](Exchange& exchange) { exchange.reply(200, unchanged); });
  const Time requested = now();
  EXPECT_THAT(router.ask(to("box")), is_reply(200, "box"));

  proxy.intercept([](const Received&) { return false; }, {});
  EXPECT_TRUE(
      eventually([&] { return parse_time(annotation(sandbox("box"), "davit/last-activity")) > requested; }));
}

TEST_F(LateRouter, AWebSocketCountsAsActivityEvenWhileNewRequestsAreRefused) {
  for (const char* name : {"forbidden", "doubled"})
    serve(name, "{}", "annotations: {davit/suspend-after-idle: 1h}");
  const RunningRouter& router = start_router();
  const auto first = router.begin(upgrade_to("forbidden"), "GET /socket");
  const auto second = router.begin(upgrade_to("doubled"), "GET /socket");
  ASSERT_EQ(first->receive().status, 101);
  ASSERT_EQ(second->receive().status, 101);

  Json twin = pod("doubled");
  twin.edit("metadata").set("name", "twin").erase("resourceVersion");
  cluster.create(path("pods"), twin);
  ASSERT_TRUE(eventually([&] { return router.ask(to("doubled")); }, is_bad_gateway("doubled")));
  for (const char* name : {"forbidden", "doubled"})
    annotate_sandbox(
        name, {{"davit/suspend-after-idle", "4s"}, {"davit/last-activity", format_micro_time(now() + 1s)}});
  // A restarting API server answers like this until it has read the RBAC rules.
  proxy.intercept(
      [](const Received& request) { return request.path.ends_with("/pods/forbidden"); },
      [](Exchange& exchange) { exchange.reply(403, R"({"apiVersion":"v1","kind":"Status","code":403})"); });
  ASSERT_TRUE(
      eventually([&] { return router.ask(to("forbidden"), "GET /close"); }, is_bad_gateway("forbidden")));

  const Time refused = now();
  for (const char* name : {"forbidden", "doubled"}) {
    EXPECT_TRUE(eventually([&] {
      return parse_time(annotation(sandbox(name), "davit/last-activity")) > refused + 2s;
    })) << name;
    EXPECT_EQ(mode_changes(name), 0);
  }
}

TEST_F(LateRouter, ServesFromItsCacheOnlyWhileTheApiServerIsUnreachable) {
  serve("box");
  const RunningRouter& router = start_router();
  const auto is_confirmation = [](const Received& request) {
    return request.path.ends_with("/sandboxes/box");
  };
  const auto answer_with = [&](int code, std::string_view reason) {
    const Json status{{"apiVersion", "v1"}, {"kind", "Status"}, {"code", code}, {"reason", reason}};
    proxy.intercept(is_confirmation, [=](Exchange& exchange) { exchange.reply(code, status.dump()); });
  };
  answer_with(403, "Forbidden");
  EXPECT_THAT(router.ask(to("box")), is_bad_gateway("box"));

  proxy.swallow(is_confirmation);
  ASSERT_TRUE(eventually([&] { return router.ask(to("box"), "GET /close"); }, is_reply(200, "box")));
  const auto confirmations = [&] { return std::ranges::count_if(proxy.requests(), is_confirmation); };
  const auto before = confirmations();
  for (int i = 0; i < 20; ++i) ASSERT_THAT(router.ask(to("box"), "GET /close"), is_reply(200, "box"));
  EXPECT_LT(confirmations() - before, 20) << "each request waited for a timeout";
  EXPECT_THAT(router.host.log(), HasSubstr("cached addresses are used without confirmation"));

  proxy.intercept([](const Received&) { return false; }, {});
  serve("other");
  EXPECT_THAT(router.ask(to("other")), is_reply(200, "other"));
  EXPECT_TRUE(eventually([&] { return router.host.log(); }, HasSubstr("confirms addresses again")));
}

}  // namespace
}  // namespace davit::test
