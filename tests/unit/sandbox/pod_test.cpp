#include "sandbox/core/pod.hpp"
#include "objects.hpp"
#include "sandbox/core/names.hpp"

#include <davit/testing/checks.hpp>
#include <davit/text.hpp>

namespace sandbox {
namespace {

using davit::test::includes;
using davit::test::yaml;
using testing::HasSubstr;

TEST(Pod, HasTheTemplatesVolumesAndThenOneForEachPvc) {
  const Json sandbox = hello(R"(
    spec:
      podTemplate: {spec: {futureField: 1, volumes: [{name: b, emptyDir: {}}, {name: tmp, emptyDir: {}}]}}
      volumeClaimTemplates: [{metadata: {name: b, labels: {x: z}}, spec: {a: 1}}, {metadata: {name: a}, spec: {}}])");
  EXPECT_THAT(desired_pod(sandbox), includes(yaml(R"(
    metadata: {name: hello, annotations: null, ownerReferences: [{uid: u, controller: true, blockOwnerDeletion: true}]}
    spec:
      futureField: 1
      volumes:
        - {name: tmp}
        - {name: b, emptyDir: null, persistentVolumeClaim: {claimName: b-hello}}
        - {name: a, persistentVolumeClaim: {claimName: a-hello}})")));
  EXPECT_THAT(
      desired_pvcs(sandbox).at(0),
      includes(
          yaml("{metadata: {labels: {x: z, agents.x-k8s.io/sandbox-name-hash: 4f9f2cab}}, spec: {a: 1}}")));
}

TEST(Pod, LosesOnlyTheKeysThatWerePropagatedProtectedOnesIncluded) {
  const Json metadata = yaml(R"(
    labels: {old: x, theirs: x, agents.x-k8s.io/forged: x, agents.x-k8s.io/sandbox-name-hash: 4f9f2cab}
    annotations:
      note: x
      agents.x-k8s.io/propagated-labels: agents.x-k8s.io/forged,agents.x-k8s.io/sandbox-name-hash,old
      agents.x-k8s.io/propagated-annotations: note)");
  const Json sandbox = hello(R"(
    spec: {podTemplate: {metadata: {labels: {b: x, a: x, extensions.agents.x-k8s.io/c: x},
                                    annotations: {opentelemetry.io/trace-context: x}}}})");
  EXPECT_EQ(with_sandbox_metadata(metadata, sandbox), yaml(R"(
    labels: {a: x, b: x, theirs: x, agents.x-k8s.io/sandbox-name-hash: 4f9f2cab}
    annotations: {agents.x-k8s.io/propagated-labels: "a,b"})"));
}

TEST(Pod, InheritsPoolLabelsOnlyWhileThatOwnerControlsTheSandbox) {
  const auto labels_under = [](std::string_view api_version, std::string_view kind) {
    Json sandbox = hello(R"(metadata: {labels: {other: x, agents.x-k8s.io/created-by: someone,
      agents.x-k8s.io/warm-pool-sandbox: p, agents.x-k8s.io/sandbox-template-ref-hash: t}})");
    sandbox.edit("metadata")
        .edit("ownerReferences")
        .push({{"apiVersion", api_version}, {"kind", kind}, {"controller", true}});
    const Json labels =
        with_sandbox_metadata({{"labels", {{labels::warm_pool, "stale"}}}}, sandbox)["labels"];
    return davit::concat(labels[labels::created_by].as_string(), " ",
                         labels[labels::template_hash].as_string("-"),
                         labels[labels::warm_pool].as_string("-"), labels["other"].as_string("-"));
  };
  EXPECT_EQ(labels_under("extensions.agents.x-k8s.io/v1alpha1", "SandboxWarmPool"), "unknown tp-");
  EXPECT_EQ(labels_under("extensions.agents.x-k8s.io/v1beta1", "SandboxClaim"), "unknown t--");
  EXPECT_EQ(labels_under("other.example/v1", "SandboxWarmPool"), "unknown ---");
}

TEST(SandboxVolumes, AreBounded) {
  const Json sandbox{{"spec", {{"volumeClaimTemplates", Json::array(Json::Array(max_volumes + 1))}}}};
  EXPECT_THAT(davit::test::refusal([&] { desired_pvcs(sandbox); }), HasSubstr("at most 256"));
}

}  // namespace
}  // namespace sandbox
