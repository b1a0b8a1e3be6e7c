// Tests that a user who may only create claims gains no privileges through them, and that a Pod never runs
// without its NetworkPolicy.

#include "extensions_fixture.hpp"

#include <davit/metadata.hpp>

namespace davit::test {
namespace {

using testing::Contains;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::SizeIs;

constexpr std::string_view no_policy = "Ready=False/NetworkPolicyNotReady";
constexpr std::string_view policy_name = "shell-network-policy";
constexpr std::string_view runtime_annotation = "sandbox.cocoonstack.io/runtime";
// The template's CRD accepts a CIDR without a prefix length, but the API server rejects it in a
// NetworkPolicy.
constexpr std::string_view invalid_rules = "networkPolicy: {egress: [{to: [{ipBlock: {cidr: 192.0.2.7}}]}]}";

class Isolation : public ExtensionsTest {
 protected:
  Isolation()
      : ExtensionsTest({.config = yaml(R"(
          plugins:
            sandbox:
              config:
                profiles: {own: {annotations: {example.com/kernel: hardened}}}
                claims: {allowedKeys: [sidecar.istio.io/inject]})")}) {}

  /// Creates the claim "a", waits until it has adopted a pooled Sandbox, and returns that Sandbox's name.
  std::string claim_warm(std::string_view spec = "{}") {
    std::string pooled = fill_pool(1).front();
    create_claim("a", spec);
    must(claim_reports("a", ready));
    return pooled;
  }
  /// Copies the template "shell" as "open", which has no NetworkPolicy.
  void create_open_template() {
    Json open = cluster.get(path("sandboxtemplates", "shell"));
    open.set("metadata", {{"name", "open"}}).edit("spec").set("networkPolicyManagement", "Unmanaged");
    cluster.create(path("sandboxtemplates"), open);
  }
  [[nodiscard]] std::string message_of(std::string_view claim) const {
    return condition(cluster.get(path("sandboxclaims", claim)), "Ready")["message"].dump();
  }
};

TEST_F(Isolation, AClaimWithAReservedKeyGetsNoSandbox) {
  create_template("volumeClaimTemplatesPolicy: Allowed");
  create_pool("warm", 0);
  create_claim("runtime",
               concat("additionalPodMetadata: {annotations: {", runtime_annotation, ": standard}}"));
  create_claim("profile", "additionalPodMetadata: {annotations: {example.com/kernel: stock}}");
  create_claim("volume", R"(
    volumeClaimTemplates:
      - metadata: {name: data, annotations: {pvc-autoscaler-operator.kubernetes.io/max-size: 60Ti}}
        spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}})");
  EXPECT_TRUE(claim_reports("runtime", "Ready=False/InvalidMetadata"));
  EXPECT_THAT(message_of("runtime"),
              testing::AllOf(HasSubstr(runtime_annotation), HasSubstr("claims.allowedKeys")));
  EXPECT_TRUE(claim_reports("profile", "Ready=False/InvalidMetadata"));
  EXPECT_TRUE(claim_reports("volume", "Ready=False/VolumeClaimTemplatesError"));
  EXPECT_THAT(cluster.list(path("sandboxes")), IsEmpty());
}

TEST_F(Isolation, AReservedKeyReachesNoBoundSandboxUnlessTheSettingAllowsIt) {
  create_template();
  const std::string pooled =
      claim_warm("additionalPodMetadata: {annotations: {sidecar.istio.io/inject: 'true'}}");
  EXPECT_TRUE(becomes("pods", pooled, yaml("metadata: {annotations: {sidecar.istio.io/inject: 'true'}}")));

  // These edits produce the state that a release which allowed the key would have left.
  host.stop();
  const std::string metadata = concat("{annotations: {", runtime_annotation, ": standard}}");
  edit_spec("sandboxclaims", "a", concat("additionalPodMetadata: ", metadata));
  edit(pooled, concat("podTemplate: {metadata: ", metadata, "}"));
  host.start();
  ASSERT_TRUE(claim_reports("a", "Ready=False/InvalidMetadata"));
  EXPECT_EQ(annotation(sandbox(pooled)["spec"]["podTemplate"], runtime_annotation), "");
}

TEST_F(Isolation, NothingStartsWhileThePolicyIsRejectedAndEveryObjectReportsWhy) {
  create_template(invalid_rules);
  create_pool("warm", 1);
  create_claim("a");
  ASSERT_TRUE(claim_reports("a", no_policy));
  EXPECT_TRUE(eventually([&] { return message_of("a"); }, HasSubstr("192.0.2.7")));
  for (const char* object : {"shell", "warm"}) {
    EXPECT_TRUE(eventually([&] { return warnings(object, "NetworkPolicyNotReady"); },
                           Contains(HasSubstr("192.0.2.7"))));
  }
  EXPECT_THAT(cluster.list(path("sandboxes")), IsEmpty());

  const std::jthread kubelet = run_pods();
  edit_spec("sandboxtemplates", "shell", "networkPolicy: {egress: null}");
  EXPECT_TRUE(claim_reports("a", ready));
  EXPECT_TRUE(becomes("sandboxtemplates", "shell", yaml("metadata: {annotations: null}")));
}

TEST_F(Isolation, ARejectedPolicyUpdateStopsNewPodsAndClaims) {
  create_template();
  const std::string pooled = claim_warm();
  edit_spec("sandboxtemplates", "shell", invalid_rules);
  ASSERT_TRUE(claim_reports("a", no_policy));
  create_claim("b");
  EXPECT_TRUE(claim_reports("b", no_policy));
  finish_pod(pooled);
  ASSERT_TRUE(reports(pooled, "Ready=False/ReconcilerError"));
  EXPECT_EQ(pod(pooled), Json());

  edit_spec("sandboxtemplates", "shell", "networkPolicy: null");
  run_pod(pooled);
  EXPECT_TRUE(claim_reports("a", ready));
}

TEST_F(Isolation, APolicyOfTheSameNameThatTheTemplateDoesNotOwnBlocksClaims) {
  const Json foreign = cluster.create(path("networkpolicies"), {{"metadata", {{"name", policy_name}}}});
  create_template();
  create_pool("warm", 0);
  create_claim("a");
  ASSERT_TRUE(eventually([&] { return message_of("a"); }, HasSubstr("is not controlled by this template")));
  EXPECT_EQ(version(cluster.get(path("networkpolicies", policy_name))), version(foreign));
  cluster.remove(path("networkpolicies", policy_name));
  EXPECT_EQ(bound_sandbox("a"), "a");
}

TEST_F(Isolation, AClaimedPodKeepsItsPolicyWhenItsPoolNamesAnotherTemplate) {
  create_template();
  const std::string pooled = claim_warm();
  const Json selected = pod(pooled)["metadata"]["labels"][template_label];
  ASSERT_TRUE(eventually([&] { return pooled_sandboxes(); }, SizeIs(1)));
  const std::string spare = pooled_sandboxes().front();
  create_open_template();

  edit_spec("sandboxwarmpools", "warm", "sandboxTemplateRef: {name: open}");
  EXPECT_TRUE(disappears("sandboxes", spare));
  edit_spec("sandboxclaims", "a", "additionalPodMetadata: {labels: {sandbox.users.io/team: red}}");
  ASSERT_TRUE(becomes("pods", pooled, yaml("metadata: {labels: {sandbox.users.io/team: red}}")));
  EXPECT_EQ(pod(pooled)["metadata"]["labels"][template_label], selected);
}

TEST_F(Isolation, AClaimCannotLeaveItsPolicyByNamingAnotherPool) {
  create_template();
  const std::string pooled = claim_warm();
  const Json selected = pod(pooled)["metadata"]["labels"][template_label];
  create_open_template();
  create_pool("open", 0, "sandboxTemplateRef: {name: open}");
  edit_spec("sandboxclaims", "a",
            "{warmPoolRef: {name: open}, additionalPodMetadata: {annotations: {moved: 'true'}}}");
  ASSERT_TRUE(becomes("pods", pooled, yaml("metadata: {annotations: {moved: 'true'}}")));
  EXPECT_EQ(pod(pooled)["metadata"]["labels"][template_label], selected);
}

TEST_F(Isolation, AClaimStaysReadyAndEditableWhenItsPoolIsDeleted) {
  create_template();
  const std::string pooled = claim_warm("additionalPodMetadata: {labels: {sandbox.users.io/team: red}}");
  cluster.remove(path("sandboxwarmpools", "warm"));
  edit_spec("sandboxclaims", "a", "additionalPodMetadata: {labels: {sandbox.users.io/team: blue}}");
  EXPECT_TRUE(becomes("pods", pooled, yaml("metadata: {labels: {sandbox.users.io/team: blue}}")));
  EXPECT_TRUE(consistently([&] { return summary(cluster.get(path("sandboxclaims", "a")), "Ready"); }, ready,
                           settling_time));
}

TEST_F(Isolation, APolicyOutlivesItsTemplateUntilTheLastPodIsGone) {
  create_template();
  create_pool("warm", 0);
  create_claim("a", "additionalPodMetadata: {labels: {sandbox.users.io/team: red}}");
  run_pod("a");
  ASSERT_TRUE(claim_reports("a", ready));
  const auto is_in_force = [&] { return !cluster.get(path("networkpolicies", policy_name)).is_null(); };

  // No garbage collector runs here, so the test deletes the dependents itself.
  cluster.remove(path("sandboxtemplates", "shell"));
  cluster.remove(path("networkpolicies", policy_name));
  finish_pod("a");
  run_pod("a");
  EXPECT_TRUE(claim_reports("a", ready));
  EXPECT_TRUE(is_in_force());

  cluster.remove(path("sandboxclaims", "a"));
  cluster.remove(path("sandboxes", "a"));
  EXPECT_TRUE(consistently(is_in_force, true, settling_time));
  finish_pod("a");
  EXPECT_TRUE(disappears("networkpolicies", policy_name));
}

TEST_F(Isolation, ADeletedPolicyIsRecreatedWhileItsTemplateExists) {
  create_template();
  const std::string first = uid(await("networkpolicies", policy_name));
  cluster.remove(path("networkpolicies", policy_name));
  EXPECT_TRUE(eventually([&] { return uid(await("networkpolicies", policy_name)); }, testing::Ne(first)));
}

}  // namespace
}  // namespace davit::test
