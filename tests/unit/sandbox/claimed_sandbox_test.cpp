#include "sandbox/extensions/claim/claimed_sandbox.hpp"
#include "objects.hpp"
#include "sandbox/core/pod.hpp"

#include <davit/testing/checks.hpp>
#include <davit/text.hpp>

namespace sandbox {
namespace {

using davit::concat;
using davit::test::includes;
using davit::test::yaml;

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

TEST(ClaimAdditions, AreBoundedAndTheirLabelsNeedAnAllowedDomain) {
  const auto check = [](std::string_view field, std::size_t count, std::string_view entry) {
    check_env_and_volumes({{"spec", {{field, Json::array(Json::Array(count, yaml(entry)))}}}}, {});
  };
  EXPECT_NO_THROW(check("env", 1000, "name: A"));
  EXPECT_THROW(check("env", 1001, "name: A"), davit::ConditionError);
  EXPECT_NO_THROW(check("volumeClaimTemplates", max_volumes, "metadata: {name: a}"));
  EXPECT_THROW(check("volumeClaimTemplates", max_volumes + 1, "metadata: {name: a}"), davit::ConditionError);
  EXPECT_THROW(check("volumeClaimTemplates", 1, "metadata: {name: a, labels: {autoscale: 'true'}}"),
               davit::ConditionError);
}

}  // namespace
}  // namespace sandbox
