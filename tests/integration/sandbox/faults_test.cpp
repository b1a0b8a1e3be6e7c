// Tests pools and claims when watch events are delayed or writes fail.

#include "proxied_fixture.hpp"

#include <csignal>

namespace davit::test {
namespace {

using testing::SizeIs;

class Faults : public ProxiedTest {
 protected:
  /// Restarts the host so that it lists the existing objects but receives no watch events.
  void restart_with_watches_held() {
    proxy.hold_watches(true);
    host.start();
  }
};

TEST_F(Faults, LateWatchesMakeNoPoolOvershoot) {
  create_template();
  // While watches are held, nothing would tell the pools that their NetworkPolicy has been written.
  await("networkpolicies", "shell-network-policy");
  host.stop();
  for (int pool = 0; pool < 20; ++pool) create_pool(concat("p", pool), 25);
  restart_with_watches_held();
  ASSERT_TRUE(eventually([&] { return count("POST", "/sandboxes"); }, testing::Ge(5)));
  EXPECT_TRUE(
      consistently([&] { return count("POST", "/sandboxes"); }, testing::Le(500), std::chrono::seconds(2)));
  proxy.hold_watches(false);
  ASSERT_TRUE(eventually([&] { return pooled_sandboxes(); }, SizeIs(500), std::chrono::minutes(2)));
  EXPECT_TRUE(consistently([&] { return count("POST", "/sandboxes"); }, 500, settling_time));
}

TEST_F(Faults, LateWatchesMakeAPoolDeleteEachSurplusSandboxOnce) {
  create_template();
  fill_pool(6);
  host.stop();
  edit_spec("sandboxwarmpools", "warm", "replicas: 2");
  restart_with_watches_held();
  ASSERT_TRUE(becomes("sandboxwarmpools", "warm", yaml("status: {replicas: 2, observedGeneration: 2}")));
  proxy.hold_watches(false);
  EXPECT_TRUE(consistently([&] { return count("DELETE", ""); }, 4, settling_time));
}

TEST_F(Faults, APoolWaitsAfterACreateThatMayHaveHappened) {
  create_template();
  proxy.intercept(
      [](const Received& request) {
        return request.method == "POST" && request.path.ends_with("/sandboxes");
      },
      [](Exchange& exchange) { exchange.reply(504); });
  create_pool("warm", 1);
  ASSERT_TRUE(eventually([&] { return count("POST", "/sandboxes"); }, testing::Ge(1)));
  EXPECT_TRUE(consistently([&] { return count("POST", "/sandboxes"); }, 1, settling_time));
  proxy.intercept([](const Received&) { return false; }, {});
  EXPECT_TRUE(eventually([&] { return pooled_sandboxes(); }, SizeIs(1)));
}

TEST_F(Faults, LateWatchesMakeOneColdSandboxWhoseNameStays) {
  create_template();
  create_pool("warm", 0);
  host.stop();
  create_claim("a");
  restart_with_watches_held();
  await("sandboxes", "a");
  proxy.hold_watches(false);
  ASSERT_EQ(bound_sandbox("a"), "a");
  const auto reported = [&] { return cluster.get(path("sandboxclaims", "a"))["status"]["sandbox"]["name"]; };
  EXPECT_TRUE(consistently(reported, "a", settling_time));
  EXPECT_EQ(count("POST", "/sandboxes"), 1);
}

TEST_F(Faults, ACacheThatIsBehindNeverMakesAClientGiveUp) {
  create_template();
  host.stop();
  const auto is_late = [](const Received& request) {
    const bool source =
        request.path.ends_with("/sandboxtemplates") || request.path.ends_with("/sandboxwarmpools");
    return source && !request.parameter("watch").empty();
  };
  const auto watches = [&] { return std::ranges::count_if(proxy.requests(), is_late); };
  const auto before = watches();
  proxy.swallow(is_late);
  host.start();
  ASSERT_TRUE(eventually(watches, testing::Ge(before + 2)));

  create_pool("warm", 0);
  edit_spec("sandboxtemplates", "shell", "envVarsInjectionPolicy: Allowed");
  create_claim("a", "env: [{name: MODE, value: test}]");
  EXPECT_EQ(bound_sandbox("a"), "a");
  for (const Received& request : proxy.requests()) {
    if (request.path.ends_with("/a/status")) {
      EXPECT_THAT(request.body, testing::Not(testing::ContainsRegex("NotFound|Rejected")));
    }
  }
}

TEST_F(Faults, AClaimRecoversFromANameConflictThatTheWatchNeverSaw) {
  create_template();
  create_pool("warm", 0);
  restart_with_late_watch_of("sandboxes");

  cluster.apply(yaml("{apiVersion: agents.x-k8s.io/v1beta1, kind: Sandbox, metadata: {name: a}, spec: "
                     "{podTemplate: {spec: {containers: [{name: a, image: a}]}}}}"),
                ns);
  create_claim("a");
  ASSERT_TRUE(
      eventually([&] { return condition(cluster.get(path("sandboxclaims", "a")), "Ready")["reason"]; },
                 "ReconcilerError"));
  // The write of that status enqueues the claim once more. Wait for that reconcile, so that only the timer is
  // left to retry.
  ASSERT_TRUE(eventually([&] { return count("POST", "/sandboxes"); }, testing::Ge(2)));
  cluster.remove(path("sandboxes", "a"));
  EXPECT_EQ(bound_sandbox("a"), "a");
}

TEST_F(Faults, AnAdoptionThatWasNeverReportedIsFoundAgain) {
  create_template();
  fill_pool(3);
  proxy.intercept(
      [](const Received& request) {
        return request.method == "PATCH" && request.path.find("/sandboxclaims/") != std::string::npos;
      },
      [](Exchange& exchange) { exchange.reply(500); });
  create_claim("a");
  ASSERT_TRUE(eventually([&] { return count("PATCH", "/sandboxclaims/a"); }, testing::Ge(3)));
  host.stop(SIGKILL);
  proxy.intercept([](const Received&) { return false; }, {});
  host.start();
  EXPECT_TRUE(each_claim_has_own_sandbox(1));
}

}  // namespace
}  // namespace davit::test
