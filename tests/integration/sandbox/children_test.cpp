// Tests the children that a Sandbox gets: its Pod, Service and PVCs.

#include "integration/sandbox/fixture.hpp"
#include "os/file.hpp"
#include "support/paths.hpp"

namespace davit::test {
namespace {

using testing::HasSubstr;
using testing::IsEmpty;

using Pods = SandboxTest;
using Services = SandboxTest;
using Pvcs = SandboxTest;
using Examples = SandboxTest;

Json with_metadata(std::string_view metadata) {
  return {{"metadata", yaml(metadata)}};
}

TEST_F(Pods, AReadyPodMakesItsSandboxReady) {
  const Json hello = create_ready("hello");
  EXPECT_EQ(pod("hello")["metadata"]["ownerReferences"], controlled_by(hello));
  EXPECT_EQ(pod("hello")["metadata"]["labels"], (Json{{tracking_label, "4f9f2cab"}}));
  EXPECT_EQ(service("hello"), Json());
  EXPECT_EQ(summary(hello, "Suspended"), "Suspended=False/NotSuspended");
  EXPECT_EQ(summary(hello, "PodScheduled"), "PodScheduled=True/PodScheduled");
  EXPECT_EQ(summary(hello, "Finished"), "no Finished");
  EXPECT_THAT(hello, includes(yaml(R"(
      metadata: {annotations: {agents.x-k8s.io/pod-name: hello}, finalizers: null}
      spec: {operatingMode: Running, shutdownPolicy: Retain}
      status:
        podIPs: [192.0.2.1]
        nodeName: node-1
        selector: agents.x-k8s.io/sandbox-name-hash=4f9f2cab
        service: null
        serviceFQDN: null)")));
}

TEST_F(Pods, GetTheTemplatesSpecAndAZeroPaddedHash) {
  const std::string spec = R"({
      hostname: inner, hostUsers: false, tolerations: [{key: a, operator: Exists}],
      containers: [{name: a, image: b, args: ["no", "1.10", "$(A) \" \\"], resources: {limits: {cpu: 500m}}}]})";
  create("box-26", concat("podTemplate: {spec: ", spec, "}"));
  const Json made = await("pods", "box-26");
  Json expected = yaml(spec);
  // The API server appends tolerations of its own.
  EXPECT_EQ(made["spec"]["tolerations"].item(0), expected.erase("tolerations").item(0));
  EXPECT_THAT(made["spec"], includes(expected.set("automountServiceAccountToken", nullptr)));
  EXPECT_EQ(made["metadata"]["labels"][tracking_label], "00ac6c41");
}

TEST_F(Pods, KeepTheFieldsOfNewerKubernetesButNotMisspeltOnes) {
  const Json spec = yaml(R"(
      schedulingGroup: {podGroupName: gang}
      volumes: [{name: id, projected: {sources: [{podCertificate: {signerName: a, keyType: b, userAnnotations: {c: d}}}]}}])");
  Json sandbox = create("a", concat("{operatingMode: Suspended, podTemplate: {spec: ", spec.dump(), "}}"));
  EXPECT_THAT(sandbox["spec"]["podTemplate"]["spec"], includes(spec));

  sandbox.set("metadata", {{"name", "b"}});
  sandbox.edit("spec").edit("podTemplate").edit("spec").edit("schedulingGroup").set("podGropName", "gang");
  EXPECT_THAT([&] { cluster.create(path("sandboxes") + "?fieldValidation=Strict", sandbox); },
              testing::ThrowsMessage<Error>(testing::HasSubstr("podGropName")));
}

TEST_F(Pods, AreNotReadyWithoutAnIp) {
  create("a");
  await("pods", "a");
  set_pod_status("a", "{phase: Running, conditions: [{type: Ready, status: 'True'}]}");
  ASSERT_TRUE(reports("a", "Ready=False/DependenciesNotReady"));
  EXPECT_EQ(summary(sandbox("a"), "PodScheduled"), "PodScheduled=Unknown/PodSchedulingUnknown");
  EXPECT_TRUE(
      consistently([&] { return condition(sandbox("a"), "Ready")["status"]; }, Json("False"), settling_time));

  set_pod_status("a", "{podIP: '2001:db8::1', podIPs: [{ip: '2001:db8::1'}, {ip: 192.0.2.1}]}");
  ASSERT_TRUE(reports("a", "Ready=True/DependenciesReady"));
  EXPECT_EQ(sandbox("a")["status"]["podIPs"], yaml("['2001:db8::1', 192.0.2.1]"));

  set_pod_status("a", "conditions: [{type: Ready, status: 'False'}]");
  EXPECT_TRUE(reports("a", "Ready=False/DependenciesNotReady"));
}

TEST_F(Pods, NeverGetProtectedKeysFromTheTemplate) {
  create("hello", R"(podTemplate: {metadata: {
      labels: {agents.x-k8s.io/sandbox-name-hash: forged, agents.x-k8s.io/warm-pool-sandbox: forged,
               extensions.agents.x-k8s.io/any: forged},
      annotations: {agents.x-k8s.io/propagated-labels: forged, opentelemetry.io/trace-context: forged}}})");
  const Json metadata = await("pods", "hello")["metadata"];
  EXPECT_EQ(metadata["labels"], (Json{{tracking_label, "4f9f2cab"}}));
  EXPECT_THAT(metadata["annotations"].dump(), testing::Not(HasSubstr("forged")));
}

TEST_F(Pods, FollowTheTemplatesMetadataButNotItsSpec) {
  create_ready("a",
               "podTemplate: {metadata: {labels: {changed: old, removed: x}, annotations: {a/removed: x}}}");
  const Json before =
      cluster.patch(path("pods", "a"), with_metadata("{labels: {foreign: x}, annotations: {foreign: x}}"));

  edit("a", R"(podTemplate: {
      metadata: {labels: {changed: new, removed: null, added: x}, annotations: {a/removed: null, a/added: x}},
      spec: {containers: [{name: main, image: other}]}})");
  ASSERT_TRUE(becomes("pods", "a", with_metadata(R"(
      labels: {added: x, changed: new, removed: null, foreign: x}
      annotations:
        a/added: x
        a/removed: null
        foreign: x
        agents.x-k8s.io/propagated-labels: added,changed
        agents.x-k8s.io/propagated-annotations: a/added)")));
  ASSERT_TRUE(reports("a", "Ready=True/DependenciesReady"));
  EXPECT_EQ(uid(pod("a")), uid(before));
  EXPECT_EQ(pod("a")["spec"], before["spec"]);

  finish_pod("a");
  EXPECT_TRUE(becomes("pods", "a", yaml("spec: {containers: [{image: other}]}")));
}

TEST_F(Pods, LoseAProtectedKeyThatAnOlderControllerPropagated) {
  create_ready("hello");
  cluster.patch(path("pods", "hello"), with_metadata(R"(
      labels: {agents.x-k8s.io/leaked: x}
      annotations: {agents.x-k8s.io/propagated-labels: "agents.x-k8s.io/leaked,agents.x-k8s.io/sandbox-name-hash"})"));
  EXPECT_TRUE(
      eventually([&] { return pod("hello")["metadata"]["labels"]; }, Json{{tracking_label, "4f9f2cab"}}));
}

TEST_F(Pods, GetOnlyTheCreatorOfTheSandboxsOwnLabels) {
  create("hello", "{}", R"(labels: {agents.x-k8s.io/created-by: go-client, own: x,
      agents.x-k8s.io/warm-pool-sandbox: x, agents.x-k8s.io/sandbox-template-ref-hash: x})");
  EXPECT_EQ(await("pods", "hello")["metadata"]["labels"],
            (Json{{tracking_label, "4f9f2cab"}, {"agents.x-k8s.io/created-by", "go-client"}}));

  cluster.patch(path("sandboxes", "hello"), with_metadata("labels: {agents.x-k8s.io/created-by: someone}"));
  EXPECT_TRUE(becomes("pods", "hello", with_metadata("labels: {agents.x-k8s.io/created-by: unknown}")));

  const Json removal = with_metadata("labels: {agents.x-k8s.io/created-by: null}");
  cluster.patch(path("sandboxes", "hello"), removal);
  EXPECT_TRUE(becomes("pods", "hello", removal));
}

TEST_F(Services, AreHeadlessWithOnePortForEachDistinctContainerPort) {
  const Json hello = create_ready("hello", R"({service: true, podTemplate: {spec: {containers: [
      {name: a, image: i, ports: [{name: http, containerPort: 8080}, {containerPort: 53, protocol: UDP}]},
      {name: b, image: i, ports: [{containerPort: 8080}]}]}}})");
  const Json made = service("hello");
  EXPECT_EQ(made["metadata"]["ownerReferences"], controlled_by(hello));
  EXPECT_EQ(made["metadata"]["labels"][tracking_label], "4f9f2cab");
  EXPECT_EQ(made["spec"]["selector"], (Json{{tracking_label, "4f9f2cab"}}));
  EXPECT_EQ(made["spec"]["clusterIP"], "None");
  EXPECT_EQ(made["spec"]["ports"], yaml(R"([{name: p-53-udp, port: 53, targetPort: 53, protocol: UDP},
                                            {name: http, port: 8080, targetPort: 8080, protocol: TCP}])"));
  EXPECT_EQ(hello["status"]["service"], "hello");
  EXPECT_EQ(hello["status"]["serviceFQDN"], concat("hello.", ns, ".svc.corp.test"));
}

TEST_F(Services, GiveEachPortADistinctNameAndCountSidecars) {
  create("a", R"({service: true, podTemplate: {spec: {
      containers: [
        {name: a, image: i, ports: [{name: p-81-tcp, containerPort: 90}, {name: web, containerPort: 80},
                                    {containerPort: 70, protocol: UDP}, {containerPort: 70}]},
        {name: b, image: i, ports: [{name: web, containerPort: 81}, {name: late, containerPort: 70}]}],
      initContainers: [
        {name: once, image: i, ports: [{containerPort: 1}]},
        {name: sidecar, image: i, restartPolicy: Always, ports: [{containerPort: 2}]}]}}})");
  EXPECT_THAT(await("services", "a")["spec"]["ports"], includes(yaml(R"([
      {port: 2, name: p-2-tcp}, {port: 70, name: late}, {port: 70, name: p-70-udp},
      {port: 80, name: web}, {port: 81, name: p-81-tcp-2}, {port: 90, name: p-81-tcp}])")));
}

TEST_F(Services, AreRepairedKeptWhenUnsetAndDeletedWhenFalse) {
  create_ready("hello", "service: true");
  const Json made = service("hello");
  const Json damage = yaml(R"(
      metadata: {labels: null}
      spec: {selector: {agents.x-k8s.io/sandbox-name-hash: wrong, extra: x}, ports: [{port: 1}]})");
  const auto repaired = [&](std::string_view ports) {
    return becomes(
        "services", "hello",
        {{"metadata", {{"uid", uid(made)}, {"labels", made["metadata"]["labels"]}}},
         {"spec",
          {{"selector", {{tracking_label, "4f9f2cab"}, {"extra", nullptr}}}, {"ports", yaml(ports)}}}});
  };
  cluster.patch(path("services", "hello"), damage);
  ASSERT_TRUE(repaired("null"));

  edit("hello", "service: null");
  ASSERT_TRUE(reports("hello", "Ready=True/DependenciesReady"));
  cluster.patch(path("services", "hello"), damage);
  ASSERT_TRUE(repaired("[{port: 1}]"));
  EXPECT_TRUE(becomes("sandboxes", "hello", yaml("status: {service: hello}")));

  edit("hello", "service: false");
  EXPECT_TRUE(disappears("services", "hello"));
  EXPECT_TRUE(becomes("sandboxes", "hello", yaml("status: {service: null, serviceFQDN: null}")));
  EXPECT_TRUE(reports("hello", "Ready=True/DependenciesReady"));
}

TEST_F(Services, AreRecreatedWhenDeleted) {
  create_ready("a", "service: true");
  const std::string first = uid(service("a"));
  cluster.remove(path("services", "a"));
  EXPECT_NE(uid(await("services", "a")), first);
  EXPECT_TRUE(reports("a", "Ready=True/DependenciesReady"));
}

TEST_F(Services, LimitTheLengthOfANameOnlyWhenWanted) {
  create_ready(std::string(63, 'a'), "service: true");

  const std::string too_long(64, 'a');
  create(too_long, "service: true");
  ASSERT_TRUE(reports(too_long, "Ready=False/ReconcilerError"));
  EXPECT_THAT(condition(sandbox(too_long), "Ready")["message"].as_string(), HasSubstr("63"));
  edit(too_long, "service: false");
  run_pod(too_long);
  EXPECT_TRUE(reports(too_long, "Ready=True/DependenciesReady"));
}

TEST_F(Pvcs, ReplaceTheTemplatesVolumesOfTheSameName) {
  const Json hello = create_ready("hello", concat("{", pvc_template("data"), R"(, podTemplate: {spec: {
      volumes: [{name: data, emptyDir: {}}, {name: scratch, emptyDir: {}}]}}})"));
  EXPECT_EQ(
      pod("hello")["spec"]["volumes"],
      yaml("[{name: scratch, emptyDir: {}}, {name: data, persistentVolumeClaim: {claimName: data-hello}}]"));
  EXPECT_EQ(pvc("data-hello")["metadata"]["ownerReferences"], controlled_by(hello));
  EXPECT_THAT(pvc("data-hello"), includes(yaml(R"(
      metadata: {labels: {kind: disk, agents.x-k8s.io/sandbox-name-hash: 4f9f2cab}, annotations: {note: kept}}
      spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 64Mi}}})")));
}

TEST_F(Pvcs, CannotBeChangedAddedOrRemoved) {
  create("with", pvc_template("data"));
  create("without");
  const auto rejection = [&](std::string_view name, std::string_view spec) {
    return refusal([&] { edit(name, spec); }, Code::Refused);
  };
  EXPECT_THAT(rejection("with", pvc_template("other")), HasSubstr("immutable"));
  EXPECT_THAT(rejection("with", "volumeClaimTemplates: null"), HasSubstr("immutable"));
  EXPECT_THAT(rejection("without", pvc_template("data")), HasSubstr("immutable"));
}

TEST_F(Pvcs, AreCreatedEvenWhileSuspended) {
  create("a", concat("{operatingMode: Suspended, ", pvc_template("data"), "}"));
  ASSERT_TRUE(reports("a", "Suspended=True/PodTerminated"));
  await("persistentvolumeclaims", "data-a");
  EXPECT_THAT(writes("create pods"), IsEmpty());
}

TEST_F(Examples, BecomeReady) {
  for (const char* name : {"hello", "idle", "notes"}) {
    cluster.apply_yaml(os::read_file(source_path(concat("examples/sandbox/", name, ".yaml"))), ns);
    run_pod(name);
    EXPECT_TRUE(reports(name, "Ready=True/DependenciesReady"));
  }
}

TEST_F(Examples, AreValidatedDownToThePodSpec) {
  for (const auto& [spec, field] : std::initializer_list<std::pair<const char*, const char*>>{
           {"podTemplate: null", "spec.podTemplate: Required"},
           {"operatingMode: Paused", "spec.operatingMode: Unsupported"},
           {"shutdownTime: tomorrow", "spec.shutdownTime"},
           {"podTemplate: {spec: {containers: [{image: i}]}}", "containers[0].name: Required"},
           {"podTemplate: {spec: {overhead: {cpu: lots}}}", "overhead.cpu"}}) {
    EXPECT_THAT(refusal([&] { create("a", spec); }, Code::Refused), HasSubstr(field));
  }
}

}  // namespace
}  // namespace davit::test
