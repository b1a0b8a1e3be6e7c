#include "sandbox/core/conversion.hpp"
#include "sandbox/core/names.hpp"
#include "sandbox/core/pod.hpp"
#include "sandbox/core/service.hpp"
#include "sandbox/core/status.hpp"

#include <davit/metadata.hpp>
#include <davit/patch.hpp>
#include <davit/testing/checks.hpp>
#include <davit/text.hpp>

namespace sandbox {
namespace {

using davit::test::includes;
using davit::test::yaml;
using namespace std::chrono_literals;

constexpr davit::Time noon{std::chrono::sys_days(std::chrono::year(2030) / 1 / 1) + 12h};

Json hello(std::string_view changes = "{}") {
  return davit::apply_merge_patch(yaml(R"(
    apiVersion: agents.x-k8s.io/v1beta1
    kind: Sandbox
    metadata: {name: hello, namespace: ns, uid: u, generation: 3}
    spec: {podTemplate: {spec: {containers: [{name: main}]}}})"),
                                  yaml(changes));
}

Json ready_pod(std::string_view changes = "{}") {
  return davit::apply_merge_patch(
      yaml("status: {phase: Running, podIPs: [{ip: 10.0.0.1}], conditions: [{type: Ready, status: 'True'}]}"),
      yaml(changes));
}

std::string conditions(const Json& sandbox, const ObservedState& observed) {
  const Json status = sandbox_status(sandbox, observed, "cluster.local", noon);
  std::vector<std::string> texts;
  for (const Json& one : status["conditions"].items()) {
    texts.push_back(davit::concat(one["status"].as_string(), ":", one["reason"].as_string()));
  }
  return davit::join(texts, " ");
}

TEST(NameHash, IsFnv1aInEightDigits) {
  EXPECT_EQ(name_hash("sandbox"), "da1fd924");
  EXPECT_EQ(name_hash("hello"), "4f9f2cab");
  EXPECT_EQ(name_hash("box-26"), "00ac6c41");
  EXPECT_EQ(name_hash("costarring"), "5e4daa9d");
  EXPECT_EQ(name_hash("liquid"), "5e4daa9d");
}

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

TEST(Service, NamesEachDistinctPortOnce) {
  EXPECT_THAT(service_ports(yaml(R"(
    containers:
      - ports: [{containerPort: 90}, {containerPort: 80, name: web}, {containerPort: 81, name: web}]
      - ports: [{containerPort: 90, name: late}, {containerPort: 80, protocol: SCTP}, {containerPort: 99, name: p-81-tcp}]
    initContainers:
      - ports: [{containerPort: 1}]
      - {restartPolicy: Always, ports: [{containerPort: 2}]})")),
              includes(yaml(
                  R"([{name: p-2-tcp, targetPort: 2}, {name: p-80-sctp}, {name: web, port: 80, protocol: TCP},
                               {name: p-81-tcp-2}, {name: late, port: 90}, {name: p-81-tcp, port: 99}])")));
}

TEST(Status, TakesTheFirstReasonThatApplies) {
  const Json running = hello();
  const Json suspended = hello("spec: {operatingMode: Suspended}");
  const std::string unscheduled = " Unknown:PodSchedulingUnknown";
  EXPECT_EQ(conditions(running, {}), "False:DependenciesNotReady False:NotSuspended");
  EXPECT_EQ(conditions(running, {ready_pod()}), "True:DependenciesReady False:NotSuspended" + unscheduled);
  EXPECT_EQ(conditions(hello("spec: {service: true}"), {ready_pod()}),
            "False:DependenciesNotReady False:NotSuspended" + unscheduled);
  EXPECT_EQ(conditions(running, {ready_pod("status: {phase: Failed}")}),
            "False:PodFailed False:NotSuspended True:PodFailed" + unscheduled);
  EXPECT_EQ(conditions(suspended, {}), "False:SandboxSuspended True:PodTerminated");
  EXPECT_EQ(conditions(suspended, {.foreign_pod = true}), "False:SandboxSuspended False:PodNotOwned");
  EXPECT_EQ(conditions(suspended, {ready_pod()}),
            "False:SandboxSuspended False:PodTerminating" + unscheduled);
  EXPECT_EQ(conditions(suspended, {.pod_unknown = true, .error = "x"}),
            "False:ReconcilerError Unknown:PodStateUnknown" + unscheduled);
  EXPECT_EQ(conditions(running, {.owned_pods = 2, .error = "x"}),
            "False:MultiplePods False:NotSuspended" + unscheduled);
}

TEST(Status, ChangesATransitionTimeOnlyWithItsStatusAndKeepsAnotherControllersMessage) {
  Json sandbox = hello();
  sandbox.set("status", sandbox_status(sandbox, {ready_pod()}, "cluster.local", noon));
  sandbox.edit("status").edit("conditions").edit_items().at(0).set("message", "in other words");
  EXPECT_EQ(sandbox_status(sandbox, {ready_pod()}, "cluster.local", noon + 1h), sandbox["status"]);

  sandbox.edit("metadata").set("generation", 4);
  EXPECT_THAT(sandbox_status(sandbox, {}, "cluster.local", noon + 1h), includes(yaml(R"(
    podIPs: null
    selector: agents.x-k8s.io/sandbox-name-hash=4f9f2cab
    conditions:
      - {type: Ready, observedGeneration: 4, lastTransitionTime: "2030-01-01T13:00:00Z"}
      - {type: Suspended, observedGeneration: 4, lastTransitionTime: "2030-01-01T12:00:00Z"})")));
}

TEST(Status, AfterExpiryKeepsOnlyConditionsAndThenNeverChanges) {
  Json sandbox = hello();
  sandbox.set("status",
              sandbox_status(sandbox, {.pod = ready_pod("status: {phase: Succeeded}"), .has_service = true},
                             "d", noon));
  sandbox.set("status", expired_status(sandbox, noon));
  EXPECT_EQ(sandbox["status"].size(), 1U);
  EXPECT_THAT(
      sandbox["status"],
      includes(yaml("conditions: [{reason: SandboxExpired}, {reason: NotSuspended}, {type: Finished}]")));
  EXPECT_EQ(expired_status(sandbox, noon + 1h), sandbox["status"]);
}

TEST(Status, OnlyProgressTowardsReadyCanBeDeferred) {
  const auto status = [](const ObservedState& observed) {
    return sandbox_status(hello(), observed, "d", noon);
  };
  EXPECT_TRUE(can_defer_status({}, status({})));
  EXPECT_TRUE(can_defer_status(status({}), status({ready_pod("status: {podIPs: null}")})));
  EXPECT_FALSE(can_defer_status(status({}), status({ready_pod()})));
  EXPECT_FALSE(can_defer_status(status({ready_pod()}), status({})));
  EXPECT_FALSE(can_defer_status({}, status({.error = "x"})));
}

TEST(Conversion, ARoundTripFromEitherVersionChangesNothingThatAUserWrote) {
  const auto converted = [](Json sandbox, std::string_view version) {
    const std::string api_version = davit::concat("agents.x-k8s.io/", version);
    convert_sandbox(sandbox, api_version);
    return sandbox.set("apiVersion", api_version);
  };
  for (const std::string_view mode : {"Running", "Suspended"}) {
    const Json beta = hello(
        davit::concat("{metadata: {annotations: {a: b}}, spec: {future: 1, operatingMode: ", mode, "}}"));
    const Json alpha = converted(beta, "v1alpha1");
    EXPECT_EQ(alpha["spec"]["replicas"], Json(mode == "Running" ? 1 : 0));
    EXPECT_EQ(converted(alpha, "v1beta1"), beta);
    EXPECT_EQ(converted(converted(alpha, "v1beta1"), "v1alpha1"), alpha);
  }
  EXPECT_EQ(converted(hello("apiVersion: agents.x-k8s.io/v1alpha1"), "v1beta1")["spec"]["operatingMode"],
            "Running");
  EXPECT_THAT(davit::test::refusal([&] { converted(hello(), "v2"); }), testing::HasSubstr("cannot convert"));
}

}  // namespace
}  // namespace sandbox
