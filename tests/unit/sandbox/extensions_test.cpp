#include "sandbox/extensions/api/conversion.hpp"
#include "sandbox/extensions/api/sandbox_template.hpp"
#include "sandbox/extensions/claim/claimed_sandbox.hpp"
#include "sandbox/extensions/warmpool/pool_plan.hpp"

#include <davit/testing/checks.hpp>
#include <davit/text.hpp>

#include <array>

namespace sandbox {
namespace {

using davit::concat;
using davit::test::includes;
using davit::test::yaml;
using namespace std::chrono_literals;

constexpr std::string_view alpha = "extensions.agents.x-k8s.io/v1alpha1";
constexpr std::string_view beta = "extensions.agents.x-k8s.io/v1beta1";

Json claim_with(std::string_view spec, std::string_view version = beta) {
  return yaml("{kind: SandboxClaim, metadata: {name: a, namespace: ns, uid: u}}")
      .set("apiVersion", version)
      .set("spec", yaml(spec));
}

Json template_with(std::string_view policy) {
  Json made = yaml(R"(
    metadata: {name: shell}
    spec:
      podTemplate:
        metadata: {labels: {sandbox.users.io/team: red}}
        spec: {initContainers: [{name: init}], containers: [{name: main, env: [{name: A, value: old}]}]}
      volumeClaimTemplates: [{metadata: {name: data}}])");
  made.edit("spec").set("envVarsInjectionPolicy", policy).set("volumeClaimTemplatesPolicy", policy);
  return made;
}

TEST(ColdSandbox, AddsAndReplacesWhatTheTemplateAllows) {
  const Json claim = claim_with(R"(
    env: [{name: B, value: b}, {name: A, value: new}, {name: C, value: c, containerName: init}]
    volumeClaimTemplates: [{metadata: {name: more}}, {metadata: {name: data}, spec: {storageClassName: fast}}])");
  EXPECT_THAT(cold_sandbox(claim, template_with("Overrides"))["spec"], includes(yaml(R"(
    podTemplate:
      spec:
        initContainers: [{env: [{name: C, value: c}]}]
        containers: [{env: [{name: A, value: new}, {name: B, value: b}]}]
    volumeClaimTemplates: [{metadata: {name: data}, spec: {storageClassName: fast}}, {metadata: {name: more}}])")));
}

TEST(ColdSandbox, IsRejectedWithTheReasonThatClientsKnow) {
  const auto reason = [](std::string_view policy, std::string_view spec) -> std::string {
    try {
      check_additional_metadata(claim_with(spec), {.label_domains = {"sandbox.users.io"}});
      cold_sandbox(claim_with(spec), template_with(policy));
      return "accepted";
    } catch (const davit::ConditionError& error) {
      EXPECT_THAT(error.what(), testing::Not(testing::HasSubstr("hunter2")));
      return std::string(error.reason());
    }
  };
  EXPECT_EQ(reason("Allowed", "env: [{name: A, value: hunter2}]"), "ReconcilerError");
  EXPECT_EQ(reason("Allowed", "env: [{name: B, value: hunter2, containerName: none}]"), "ReconcilerError");
  for (const auto& [policy, volumes] : {std::pair{"Disallowed", "[{metadata: {name: more}}]"},
                                        {"Allowed", "[{metadata: {name: data}}]"},
                                        {"Overrides", "[{metadata: {name: b}}, {metadata: {name: b}}]"},
                                        {"Overrides", "[{}]"}}) {
    EXPECT_EQ(reason(policy, concat("volumeClaimTemplates: ", volumes)), "VolumeClaimTemplatesError")
        << volumes;
  }
  for (const auto& [metadata, expected] :
       {std::pair{"labels: {sandbox.users.io/team: blue}", "ReconcilerError"},
        {"labels: {a.sandbox.users.io/b: c}", "accepted"},
        {"labels: {notsandbox.users.io/b: c}", "InvalidMetadata"},
        {"annotations: {a.k8s.io/b: c}", "InvalidMetadata"},
        {"annotations: {cluster-autoscaler.kubernetes.io/safe-to-evict: 'true'}", "accepted"}}) {
    EXPECT_EQ(reason("Allowed", concat("additionalPodMetadata: {", metadata, "}")), expected) << metadata;
  }
}

TEST(Fingerprint, IsEqualForEquivalentSpecs) {
  const auto of = [](std::string_view container) {
    return fingerprint(yaml(concat("podTemplate: {spec: {containers: [", container, "]}}")));
  };
  EXPECT_EQ(of("{resources: {limits: {cpu: 1000m}}}"), of("{resources: {limits: {cpu: '1'}}, env: []}"));
  EXPECT_NE(of("{resources: {limits: {cpu: 1001m}}}"), of("{resources: {limits: {cpu: '1'}}}"));
  EXPECT_NE(of("{env: [{name: A, value: 1000m}]}"), of("{env: [{name: A, value: '1'}]}"));
}

TEST(Pool, HandsOutFromTheFullestNodeAndDeletesTheUnreadyThenTheNewest) {
  const auto summary = [](std::chrono::seconds created, bool ready, const char* node) {
    return SandboxSummary{
        .created = davit::Time(created), .ready = ready, .has_ip = true, .node = node, .template_hash = "h"};
  };
  const std::array summaries{summary(1s, false, "b"), summary(2s, true, "a"), summary(3s, true, "b"),
                             summary(4s, true, "b")};
  std::vector<const SandboxSummary*> sandboxes;
  sandboxes.reserve(summaries.size());
  for (const SandboxSummary& one : summaries) sandboxes.push_back(&one);
  EXPECT_EQ(best_for_claim(sandboxes, nullptr), 2U);
  const TemplateRevision same{.hash = "h"};
  const TemplateRevision edited{.hash = "h", .fingerprint = 1};
  EXPECT_EQ(best_for_claim(sandboxes, &same), 2U);
  EXPECT_EQ(best_for_claim(sandboxes, &edited), std::nullopt);
  EXPECT_THAT(plan_pool(sandboxes, std::vector<bool>(4), 2).to_delete, testing::UnorderedElementsAre(0U, 3U));
  EXPECT_EQ(plan_pool(sandboxes, {true, false, false, false}, 5).missing, 1);
}

TEST(ClaimConversion, FindsThePoolForV1beta1) {
  const auto pool_of = [](std::string_view warmpool, std::string_view bound) {
    Json claim = claim_with(concat("{sandboxTemplateRef: {name: shell}, warmpool: ", warmpool, "}"), alpha);
    claim.edit("status").edit("sandbox").set("name", bound);
    convert_claim(claim, beta);
    return claim["spec"]["warmPoolRef"]["name"];
  };
  EXPECT_EQ(pool_of("fast", "other-x7k2p"), "fast");
  EXPECT_EQ(pool_of("default", "my-pool-x7k2p"), "my-pool");
  EXPECT_EQ(pool_of("default", "a"), "shadow-pool-shell");
}

TEST(ClaimConversion, FindsTheTemplateForV1alpha1) {
  const auto to_v1alpha1 = [](std::string_view pool) {
    Json claim = claim_with(concat("warmPoolRef: {name: ", pool, "}"));
    convert_claim(claim, alpha);
    return claim["spec"];
  };
  EXPECT_EQ(to_v1alpha1("shadow-pool-shell"), yaml("{sandboxTemplateRef: {name: shell}, warmpool: default}"));
  EXPECT_EQ(to_v1alpha1("fast"), yaml("{sandboxTemplateRef: {name: fast}, warmpool: fast}"));
}

}  // namespace
}  // namespace sandbox
