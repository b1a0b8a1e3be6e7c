// Tests the plugin's four webhooks through a real API server.

#include "fixture.hpp"

#include <davit/patch.hpp>
#include <davit/pod.hpp>

#include <algorithm>

namespace davit::test {
namespace {

using testing::Each;
using testing::HasSubstr;

constexpr std::string_view everything =
    "{broker.atomix.io/inject: 'true', raft.example/inject: 'true', sidecar.davit.dev/templates: logs}";
constexpr std::array paths{"/inject-broker", "/inject-profile", "/inject-drivers", "/inject-templates"};

std::string denial_of(const std::function<void()>& action) {
  return refusal(action, Code::Refused);
}

// This suite must come first, since the other tests install the CRDs.
using WithoutAtomixCrds = SidecarTest;

TEST_F(WithoutAtomixCrds, TheHostIsReadyAndTemplatesWork) {
  ASSERT_TRUE(cluster.get("/apis/atomix.io/v2beta1").is_null());
  start("cluster: {installCRDs: false}");
  EXPECT_TRUE(eventually([&] { return host->fetch("/readyz").status; }, 200));
  EXPECT_THAT(
      admitted(pod(everything))["spec"],
      includes(yaml("{initContainers: [{name: tail}], containers: [{name: app}, {name: atomix-broker}]}")));
  EXPECT_THAT(denial_of([&] { admitted(pod("storage.atomix.io/profile: p")); }), HasSubstr("/p not found"));
}

TEST_F(WithoutAtomixCrds, TurningAtomixOffLeavesOnlyTheTemplatesWebhook) {
  start("plugins: {sidecar: {config: {atomix: false}}}");
  EXPECT_THAT(
      cluster.get("/apis/admissionregistration.k8s.io/v1/mutatingwebhookconfigurations/" + host->name()),
      includes(yaml("webhooks: [{name: templates.sidecar.davit.dev}]")));
  EXPECT_EQ(run_davit({"manifests", "--config", host->config_file(), "--only", "crds"}).out.find("atomix"),
            std::string::npos);
}

TEST(SidecarConfig, ABadTemplateFailsTheCheckAndIsNamed) {
  const Scratch scratch;
  for (const std::string_view content :
       {"", "{}", "{sidecar: []}", "{sidecars: [{name: x}]}", "{sidecars: [{image: x}]}"}) {
    scratch.write("config.yaml",
                  concat("{version: 1, plugins: {sidecar: {config: {templates: {flawed: ", content, "}}}}}"));
    const Finished checked = run_davit({"check", "--config", scratch.path("config.yaml")});
    EXPECT_EQ(checked.status, 2) << content;
    EXPECT_THAT(checked.err, HasSubstr("flawed")) << content;
  }
}

class Injection : public SidecarTest {
 protected:
  void SetUp() override {
    start();
    add_plugin("raft.example");
    cluster.wait_for_crd("storageprofiles.atomix.io");
  }

  void add_profile(std::string_view name, std::string_view drivers) {
    cluster.create(path("storageprofiles"),
                   yaml(concat("{apiVersion: atomix.io/v2beta1, kind: StorageProfile, metadata: {name: ",
                               name, "}, spec: {selector: {}, drivers: ", drivers, "}}")));
  }

  /// Sends an object straight to all four webhooks, so that it keeps fields that the API server would drop.
  Json reviewed(Json object) {
    for (const auto* const target : paths) {
      const Json patch = review(target, object)["patch"];
      for (const Json& operation : patch.items()) EXPECT_EQ(operation["op"], "add");
      if (!patch.is_null()) object = apply_json_patch(object, patch);
    }
    return object;
  }
};

TEST_F(Injection, WebhooksAreRegisteredInOrderAndAnOutageBlocksOnlyPodsThatWantATemplate) {
  const Json webhooks = cluster.get("/apis/admissionregistration.k8s.io/v1/mutatingwebhookconfigurations/" +
                                    host->name())["webhooks"];
  EXPECT_THAT(webhooks, includes(yaml(R"([{name: injector.broker.atomix.io, failurePolicy: Ignore},
    {name: injector.profile.atomix.io, failurePolicy: Ignore}, {name: injector.driver.atomix.io, failurePolicy: Ignore},
    {name: templates.sidecar.davit.dev, failurePolicy: Fail}])")));
  EXPECT_THAT(webhooks.items(), testing::Each(includes(yaml(R"({sideEffects: None, timeoutSeconds: 10,
    reinvocationPolicy: IfNeeded, rules: [{operations: [CREATE], resources: [pods]}]})"))));

  host->stop(SIGKILL);
  EXPECT_THAT(denial_of([&] { admitted(pod("sidecar.davit.dev/templates: logs")); }),
              HasSubstr("templates.sidecar.davit.dev"));
  EXPECT_EQ(admitted(pod("null"))["spec"]["containers"].size(), 1);
}

TEST_F(Injection, TheBrokerComesWithItsGateOnlyForAYes) {
  EXPECT_THAT(admitted(pod("broker.atomix.io/inject: 'T'")), includes(yaml(R"(
    metadata: {annotations: {broker.atomix.io/status: injected}}
    spec:
      readinessGates: [{conditionType: AtomixReady}]
      containers:
        - name: app
        - name: atomix-broker
          image: atomix/atomix-broker:latest
          imagePullPolicy: IfNotPresent
          args: null
          ports: null
          env: [{name: ATOMIX_BROKER_NAMESPACE, valueFrom: {fieldRef: {fieldPath: metadata.namespace}}},
                {name: ATOMIX_BROKER_NAME, valueFrom: {fieldRef: {fieldPath: metadata.name}}},
                {name: ATOMIX_BROKER_NODE, valueFrom: {fieldRef: {fieldPath: spec.nodeName}}}])")));
  EXPECT_EQ(review("/inject-broker", pod("broker.atomix.io/inject: 'false'")),
            yaml("{uid: u, allowed: true}"));
  const Json unsure = review("/inject-broker", pod("broker.atomix.io/inject: maybe"));
  EXPECT_THAT(unsure, includes(yaml("{allowed: true, patch: null}")));
  EXPECT_THAT(unsure["warnings"].dump(), HasSubstr("broker.atomix.io/inject"));
  EXPECT_EQ(reviewed(pod("null")), pod("null"));
}

TEST_F(Injection, AProfileBringsItsDriversInNameOrderUnlessThePodDeclines) {
  EXPECT_THAT(denial_of([&] { admitted(pod("storage.atomix.io/profile: both")); }),
              HasSubstr(concat("StorageProfile ", ns, "/both not found")));
  add_plugin("gossip", "{group: g, kind: K, versions: [{name: v2beta1, driver: {image: older}}]}");
  add_profile("both", "[raft.example, gossip, absent.example]");

  EXPECT_THAT(
      admitted(pod("{storage.atomix.io/profile: both, sidecar.istio.io/inject: 'true', app/port: http}")),
      includes(yaml(R"(
    metadata:
      annotations: {profile.storage.atomix.io/status: injected, raft.example/inject: 'true', raft.example/status: injected,
                    v1.raft.example/status: injected, v1.raft.example/container: driver-raft-v1, v1.raft.example/port: '5681',
                    v2beta1.gossip/port: '5680', absent.example/status: null, sidecar.istio.io/status: null}
    spec:
      readinessGates: null
      containers:
        - name: app
        - {name: driver-gossip-v2beta1, image: older, args: [':5680'], ports: [{name: driver, containerPort: 5680}]}
        - name: driver-raft-v1
          ports: [{name: driver-5681}]
          env: [{name: ATOMIX_DRIVER_NAMESPACE}, {name: ATOMIX_DRIVER_NAME, valueFrom: {fieldRef: {fieldPath: metadata.name}}},
                {name: ATOMIX_DRIVER_NODE}, {name: ATOMIX_DRIVER_TYPE, value: v1.raft.example}])")));
  EXPECT_THAT(admitted(pod("{storage.atomix.io/profile: both, gossip/inject: 'false'}"))["spec"],
              includes(yaml("containers: [{name: app}, {name: driver-raft-v1, args: [':5680']}]")));
}

TEST_F(Injection, APodWithTooManyContainersIsDenied) {
  Json crowded = pod("sidecar.davit.dev/templates: logs");
  for (int i = 0; i < 256; ++i)
    crowded.edit("spec").edit("containers").push({{"name", concat("c", i)}, {"image", "a"}});
  EXPECT_THAT(denial_of([&] { admitted(crowded); }), HasSubstr("more than 256 containers"));
}

TEST_F(Injection, APresetPortIsHonouredAndABadOneDenies) {
  EXPECT_THAT(admitted(pod("{raft.example/inject: 'true', v1.raft.example/port: '7000'}"))["spec"],
              includes(yaml("containers: [{}, {args: [':7000']}]")));
  EXPECT_THAT(denial_of([&] { admitted(pod("{raft.example/inject: 'true', v1.raft.example/port: abc}")); }),
              HasSubstr("v1.raft.example/port"));
}

TEST_F(Injection, TheNamespaceIsTheRequestsAndExcludedAndMirrorPodsAreLeftAlone) {
  start(concat("plugins: {sidecar: {config: {brokerImage: mine, excludeNamespaces: [", other_ns, "]}}}"));
  add_profile("p", "[raft.example]");
  const Json nameless = pod(
      "{storage.atomix.io/profile: p, broker.atomix.io/inject: 'true', sidecar.davit.dev/templates: logs}",
      "metadata: {name: null, generateName: app-}");
  EXPECT_THAT(reviewed(nameless)["spec"],
              includes(yaml("containers: [{}, {image: mine}, {name: driver-raft-v1}]")));

  const Json mirror = pod(everything, "metadata: {annotations: {kubernetes.io/config.mirror: x}}");
  for (const auto* const target : paths) {
    EXPECT_EQ(review(target, nameless, other_ns), yaml("{uid: u, allowed: true}"));
    EXPECT_EQ(review(target, mirror), yaml("{uid: u, allowed: true}"));
    for (const auto* const text :
         {"{kind: Service, spec: {}}", "{spec: {containers: [1]}}", "{metadata: 1, spec: {}}"}) {
      EXPECT_THAT(review(target, yaml(text)), includes(yaml("{allowed: false, status: {code: 400}}")))
          << text;
    }
  }
}

TEST_F(Injection, OnlyAddsKeepsWhatItDoesNotKnowAndNeverRepeats) {
  const Json injected = reviewed(pod(everything, R"(spec:
    future: {big: 9223372036854775807}
    initContainers: [{name: own, image: own, restartPolicy: Always}])"));
  EXPECT_THAT(injected["spec"], includes(yaml(R"(
    future: {big: 9223372036854775807}
    initContainers: [{name: tail}, {name: own, restartPolicy: Always, env: [{name: LOGS}]}]
    containers: [{name: app, volumeMounts: [{mountPath: /logs}]}, {name: atomix-broker}, {name: driver-raft-v1}])")));

  const Json edited =
      apply_json_patch(injected, yaml(R"([{op: replace, path: /spec/initContainers/0/image, value: mirror},
                                                          {op: remove, path: /spec/containers/1/securityContext}])"));
  EXPECT_EQ(reviewed(edited), edited);

  Json copy = injected;
  copy.edit("metadata").set("annotations", yaml(everything));
  EXPECT_EQ(reviewed(copy), injected);

  Json only_claimed = pod("null");
  only_claimed.set("metadata", injected["metadata"]);
  EXPECT_THAT(reviewed(only_claimed)["spec"],
              includes(yaml("{initContainers: [{name: tail}], containers: [{}, {}, {}]}")));
}

TEST_F(Injection, TemplatesApplyToABarePodAndADryRunStoresNothing) {
  EXPECT_THAT(admitted(pod("{sidecar.davit.dev/templates: ' logs, metrics,logs,', a/b: kept}")),
              includes(yaml(R"(
    metadata: {annotations: {sidecar.davit.dev/injected: 'logs,metrics', a/b: kept}}
    spec:
      volumes: [{name: logs}]
      initContainers: [{name: tail, restartPolicy: Always}, {name: export}]
      containers: [{env: [{name: LOGS, value: /logs}], volumeMounts: [{name: logs}]}])")));
  EXPECT_THAT(denial_of([&] { admitted(pod("sidecar.davit.dev/templates: logs,nope")); }),
              HasSubstr("\"nope\""));
  EXPECT_THAT(cluster.list(path("pods")), testing::IsEmpty());
  EXPECT_THAT(cluster.list(path("events")), testing::IsEmpty());
}

TEST_F(Injection, SidecarsFitAWindowsPodAnOpenShiftUidAndAGuaranteedPod) {
  const auto sidecars_of = [&](std::string_view changes) {
    const Json made = admitted(pod(everything, changes));
    return std::vector{find_container(made, "tail"), find_container(made, "atomix-broker"),
                       find_container(made, "driver-raft-v1")};
  };
  EXPECT_THAT(sidecars_of("{}"),
              Each(includes(yaml("securityContext: {runAsUser: 65534, runAsNonRoot: true}"))));
  EXPECT_THAT(sidecars_of("spec: {os: {name: windows}}"),
              Each(includes(yaml("{terminationMessagePolicy: File, securityContext: null}"))));
  EXPECT_THAT(
      sidecars_of("spec: {containers: [{name: app, image: app, securityContext: {runAsUser: 1000920000}}]}"),
      Each(includes(yaml("securityContext: {runAsUser: 1000920000}"))));
  EXPECT_THAT(
      sidecars_of(
          "spec: {containers: [{name: app, image: app, resources: {limits: {cpu: 1, memory: 1Gi}}}]}"),
      Each(includes(
          yaml("resources: {requests: {cpu: 100m, memory: 256Mi}, limits: {cpu: 100m, memory: 256Mi}}"))));
}

using NamespacePolicies = SidecarTest;

TEST_F(NamespacePolicies, AreReadForEachPodUnlessTheyMayBeReused) {
  const auto reads_for_a_pod = [&](const std::string& space) {
    const auto reads = [&] {
      return std::ranges::count(host->requests(), "limitranges", &Audited::resource);
    };
    const auto before = reads();
    EXPECT_TRUE(
        review("/inject-templates", pod("sidecar.davit.dev/templates: logs"), space).contains("patch"));
    return reads() - before;
  };
  start("plugins: {sidecar: {config: {policyMaxAge: 0s}}}");
  EXPECT_EQ(reads_for_a_pod(ns), 1);
  EXPECT_EQ(reads_for_a_pod(ns), 1);

  start("plugins: {sidecar: {config: {policyMaxAge: 1h}}}");
  EXPECT_EQ(reads_for_a_pod(other_ns), 1);
  EXPECT_EQ(reads_for_a_pod(other_ns), 0);
}

TEST_F(Injection, ACompliantPodIsStillAdmittedToARestrictedNamespace) {
  cluster.patch("/api/v1/namespaces/" + ns,
                yaml("metadata: {labels: {pod-security.kubernetes.io/enforce: restricted}}"));
  ASSERT_TRUE(eventually([&] {
    try {
      return admitted(pod("null")).is_null();
    } catch (const Error& error) {
      return error.http_code() == 403;
    }
  }));
  const Json compliant =
      pod(everything, R"(spec: {containers: [{name: app, image: app, securityContext: {runAsNonRoot: true,
    allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}, seccompProfile: {type: RuntimeDefault}}}]})");
  EXPECT_EQ(all_containers(admitted(compliant)).size(), 4);
}

}  // namespace
}  // namespace davit::test
