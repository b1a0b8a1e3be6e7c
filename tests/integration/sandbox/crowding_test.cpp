// Tests a host whose writes meet someone else's slow webhook, or the API server's priority and fairness.

#include "extensions_fixture.hpp"
#include "support/slow_webhook.hpp"

#include <algorithm>

namespace davit::test {
namespace {

using namespace std::chrono_literals;

std::optional<double> write_limit(const Host& host) {
  return host.metric("davit_write_limit", {{"stalled", "false"}});
}

class StuckNamespace : public ExtensionsTest {
 protected:
  static constexpr int workers = 8;

  StuckNamespace() : ExtensionsTest(options()) {}

  static HostOptions options() {
    ControlPlane& cluster = ControlPlane::shared();
    HostOptions both{.config = yaml(concat("plugins: {sandbox: {config: {workers: ", workers, "}}}")),
                     .ns = cluster.fresh_namespace()};
    const std::string other = both.ns + "-stuck";
    cluster.create("/api/v1/namespaces", {{"metadata", {{"name", other}}}});
    both.config.set("cluster", {{"namespaces", Json::array({both.ns, other})}, {"maxWritesInFlight", 4}});
    return both;
  }

  const SandboxNamespace stuck{host, ns + "-stuck"};
};

TEST_F(StuckNamespace, HoldsUpNeitherTheClaimsNorTheSandboxesOfAnother) {
  create_template();
  fill_pool(1);
  const SlowWebhook webhook(cluster, stuck.ns, 1h, 30s);
  for (int i = 0; i < 3 * workers; ++i) stuck.create(concat("box-", i));
  ASSERT_TRUE(eventually([&] { return webhook.held(); }, 4));

  create_claim("mine");
  EXPECT_TRUE(claim_reports("mine", ready));
  create_ready("healthy");
  // The audit log has a request only once it has ended, so the first creates are still hanging.
  EXPECT_THAT(stuck.writes("create pods"), testing::IsEmpty());
  EXPECT_EQ(host.metric("davit_writes_in_flight", {{"stalled", "true"}}), 4);
}

class SmallShare : public ExtensionsTest {
 protected:
  /// Gives the host's Pod creates three of the API server's seats, and has it reject those that find none.
  void limit_share() {
    cluster.apply_yaml(concat(R"(
apiVersion: flowcontrol.apiserver.k8s.io/v1
kind: PriorityLevelConfiguration
metadata: {name: )",
                              ns, R"(}
spec:
  type: Limited
  limited: {nominalConcurrencyShares: 1, borrowingLimitPercent: 0, limitResponse: {type: Reject}}
---
apiVersion: flowcontrol.apiserver.k8s.io/v1
kind: FlowSchema
metadata: {name: )",
                              ns, R"(}
spec:
  priorityLevelConfiguration: {name: )",
                              ns, R"(}
  matchingPrecedence: 100
  rules:
    - subjects: [{kind: User, user: {name: ')",
                              host.user(), R"('}}]
      resourceRules: [{verbs: [create], apiGroups: [''], resources: [pods], namespaces: ['*']}])"));
    cluster.wait_for_condition(concat("/apis/flowcontrol.apiserver.k8s.io/v1/flowschemas/", ns), "Dangling",
                               "False");
  }
};

TEST_F(SmallShare, TheWriteLimitFallsToItAndEverySandboxGetsOnePod) {
  constexpr std::size_t count = 60;
  EXPECT_EQ(write_limit(host), 8);
  limit_share();
  // The webhook makes each create keep its seat for long enough that the creates overlap.
  const SlowWebhook webhook(cluster, ns, 100ms);
  host.stop();
  for (std::size_t i = 0; i < count; ++i) create(concat("box-", i));
  host.start();
  EXPECT_TRUE(eventually([&] { return write_limit(host); }, testing::Optional(testing::Le(4))));

  const auto answered = [&](int code) {
    return std::ranges::count(writes("create pods"), code, &Audited::code);
  };
  ASSERT_TRUE(eventually([&] { return answered(201); }, count));
  EXPECT_GT(answered(429), 0);
  // With a fixed limit of 8, half as many creates are rejected as there are Sandboxes.
  EXPECT_LT(answered(429), count / 3);
  EXPECT_EQ(host.metric("controller_runtime_reconcile_errors_total"), 0);
}

}  // namespace
}  // namespace davit::test
