// The decisions that keep tenants apart, bound memory and pace retries.

#include "sandbox/core/backoff.hpp"
#include "sandbox/core/names.hpp"
#include "sandbox/core/pod.hpp"
#include "sandbox/core/restore.hpp"
#include "sandbox/extensions/claim/claimed_sandbox.hpp"
#include "sandbox/extensions/warmpool/pool_plan.hpp"

#include <davit/testing/checks.hpp>

namespace sandbox {
namespace {

using davit::test::yaml;
using testing::HasSubstr;
using testing::Optional;
using namespace std::chrono_literals;

TEST(MetadataRules, RejectEveryKeyThatAPluginActsOnUnlessItIsListed) {
  for (const char* key :
       {"sandbox.cocoonstack.io/runtime", "vm.cocoonstack.io/name", "agents.x-k8s.io/adoptable",
        "davit/binding", "sidecar.davit.dev/templates", "broker.atomix.io/inject",
        "storage.atomix.io/profile", "pvc-autoscaler-operator.kubernetes.io/enabled", "core.kuberik.io/play",
        "node-agent.gardener.cloud/reconciliation-delay"}) {
    MetadataRules rules{.label_domains = {"io", "dev", "cloud", "davit"}};
    for (const char* map : {"labels", "annotations"})
      EXPECT_THAT(rules.violation(map, key, "x"), Optional(HasSubstr(key)));
    rules.allowed_keys.insert(key);
    for (const char* map : {"labels", "annotations"}) EXPECT_EQ(rules.violation(map, key, "x"), std::nullopt);
  }
  for (const char* key : {"raft.example/inject", "v1.raft.example/port", "v1.raft.example/status"})
    EXPECT_THAT(MetadataRules().violation("annotations", key, "x"), Optional(HasSubstr("reserved")));
}

TEST(MetadataRules, AllowOtherKeys) {
  const MetadataRules rules{.label_domains = {"app.kubernetes.io"}};
  for (const char* key : {"note", "prometheus.io/port", "podsnapshot.gke.io/ps-name", "notdavit/x"})
    EXPECT_EQ(rules.violation("annotations", key, "x"), std::nullopt);
  EXPECT_EQ(rules.violation("labels", "app.kubernetes.io/name", "x"), std::nullopt);
}

TEST(ClaimAdditions, AreBoundedAndTheirLabelsNeedAnAllowedDomain) {
  const auto check = [](std::string_view field, std::size_t count, std::string_view entry) {
    check_additions({{"spec", {{field, Json::array(Json::Array(count, yaml(entry)))}}}}, {});
  };
  EXPECT_NO_THROW(check("env", 1000, "name: A"));
  EXPECT_THROW(check("env", 1001, "name: A"), davit::ConditionError);
  EXPECT_NO_THROW(check("volumeClaimTemplates", max_volumes, "metadata: {name: a}"));
  EXPECT_THROW(check("volumeClaimTemplates", max_volumes + 1, "metadata: {name: a}"), davit::ConditionError);
  EXPECT_THROW(check("volumeClaimTemplates", 1, "metadata: {name: a, labels: {autoscale: 'true'}}"),
               davit::ConditionError);
}

TEST(SandboxVolumes, AreBounded) {
  const Json sandbox{{"spec", {{"volumeClaimTemplates", Json::array(Json::Array(max_volumes + 1))}}}};
  EXPECT_THAT(davit::test::refusal([&] { desired_pvcs(sandbox); }), HasSubstr("at most 256"));
}

TEST(PoolLimits, BoundTheNumberAndTheBytesOfPooledSandboxes) {
  const PoolLimits limits{.replicas = 100, .spec_mib = 1};
  EXPECT_EQ(limits.violation(100, {.spec_bytes = 1000}), std::nullopt);
  EXPECT_THAT(limits.violation(101, {.spec_bytes = 1000}), Optional(HasSubstr("pools.maxReplicas")));
  EXPECT_THAT(limits.violation(2, {.spec_bytes = 600'000}), Optional(HasSubstr("pools.maxSpecMiB")));
}

TEST(Backoff, GrowsWithTheRejectedWritesOfANamespaceAndShrinksWhenTheyEnd) {
  const davit::Error quota("exceeded quota", {{"code", 403}});
  EXPECT_EQ(retry_delay(quota, 0, 1), 250ms);
  EXPECT_EQ(retry_delay(quota, 0, 300), 1min);
  EXPECT_EQ(retry_delay(davit::Error("down", {{"code", 500}}), 0, 300), 100ms);

  Backoff backoff;
  const auto next_delay = [&](std::string_view ns) {
    Retry retry;
    backoff.schedule(retry, ns, quota);
    return retry.at - Clock::now();
  };
  std::vector<Retry> waiting(200);
  for (Retry& retry : waiting) backoff.schedule(retry, "full", quota);
  EXPECT_GT(next_delay("full"), 40s);
  EXPECT_LT(next_delay("other"), 1s);
  waiting.clear();
  EXPECT_LT(next_delay("full"), 1s);
}

TEST(Restore, AnOrphanPointsToItsSandbox) {
  EXPECT_EQ(sandbox_of_orphan("my-data-b-c", name_hash("b-c")), "b-c");
  EXPECT_EQ(sandbox_of_orphan("b-c", name_hash("b-c")), "b-c");
  EXPECT_EQ(sandbox_of_orphan("data-d", name_hash("b-c")), "");
}

TEST(Restore, OnlyASandboxOfTheSameNameAndAnotherUidAwaitsItsVolumes) {
  const auto awaits = [](std::string_view recorded) {
    return awaits_volumes(
        {{"metadata",
          {{"name", "a"}, {"uid", "new"}, {"annotations", {{annotations::volumes_created, recorded}}}}}});
  };
  EXPECT_TRUE(awaits("a/old"));
  EXPECT_FALSE(awaits("a/new"));
  EXPECT_FALSE(awaits("original/old"));
  EXPECT_FALSE(awaits(""));
}

}  // namespace
}  // namespace sandbox
