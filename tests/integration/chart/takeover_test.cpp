// Runs the commands of docs/from-agent-sandbox.md. The cluster has no nodes, so a local host stands in for
// the release's Pods.

#include "fixture.hpp"
#include "os/file.hpp"
#include "support/guide.hpp"

#include <filesystem>

namespace davit::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

constexpr std::string_view definitions = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions/";
constexpr std::string_view sandbox_definition = "sandboxes.agents.x-k8s.io";
constexpr std::string_view old_pod = "/api/v1/namespaces/default/pods/old";
constexpr std::string_view old_controller =
    "/apis/apps/v1/namespaces/agent-sandbox-system/deployments/agent-sandbox-controller";
constexpr std::string_view pod_template = "podTemplate: {spec: {containers: [{name: main, image: old}]}}";

std::string blocks_of(std::string_view heading, std::string_view language = "sh") {
  return code_in_guide("from-agent-sandbox.md", heading, language);
}

// Returns a CRD that serves `versions` and stores the first.
Json old_definition(std::string_view kind, std::string_view name, const std::vector<std::string>& versions) {
  const std::size_t dot = name.find('.');
  Json spec{{"group", name.substr(dot + 1)},
            {"scope", "Namespaced"},
            {"names", {{"kind", kind}, {"plural", name.substr(0, dot)}}}};
  for (const std::string& version : versions) {
    spec.edit("versions")
        .push(yaml(R"({served: true, subresources: {status: {}},
                       schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}})")
                  .set("name", version)
                  .set("storage", version == versions.front()));
  }
  return yaml("{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition}")
      .set("metadata", {{"name", name}})
      .set("spec", spec);
}

class Takeover : public Chart {
 protected:
  void SetUp() override {
    Chart::SetUp();
    if (IsSkipped() || HasFatalFailure()) return;
    std::filesystem::create_directory_symlink(source_path("deploy"), directory.path("deploy"));
    // The release's Service is created ahead as a headless one, so that the API server never dials a cluster
    // IP.
    cluster.apply_yaml(R"(
{apiVersion: v1, kind: Namespace, metadata: {name: davit-system}}
---
apiVersion: v1
kind: Service
metadata:
  name: davit
  namespace: davit-system
  labels: {app.kubernetes.io/managed-by: Helm}
  annotations: {meta.helm.sh/release-name: davit, meta.helm.sh/release-namespace: davit-system}
spec: {clusterIP: None, ipFamilyPolicy: SingleStack}
---
{apiVersion: v1, kind: Namespace, metadata: {name: agent-sandbox-system}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: agent-sandbox-controller, namespace: agent-sandbox-system}
spec:
  selector: {matchLabels: {app: agent-sandbox-controller}}
  template:
    metadata: {labels: {app: agent-sandbox-controller}}
    spec: {containers: [{name: main, image: old, args: [--extensions]}]})");
  }

  // Runs commands in a shell that has the functions at the top of the guide.
  [[nodiscard]] Finished run_in_shell(std::string_view commands) const {
    return run(
        {.words = {"/usr/bin/env", "bash", "-eu", "-c",
                   concat(R"(PATH=$("$1" --installed kubectl):${2%/*}:$PATH)", "\n",
                          blocks_of("Replacing agent-sandbox"), commands),
                   "bash", source_path("scripts/kubernetes-programs"), helm},
         .environment = {{"KUBECONFIG", cluster.admin_kubeconfig()}, {"KUBECACHEDIR", directory.path()}},
         .directory = directory.path()});
  }

  [[nodiscard]] Finished try_to_follow(std::string_view heading) const {
    return run_in_shell(blocks_of(heading));
  }

  void follow(std::initializer_list<std::string_view> headings) const {
    for (const std::string_view heading : headings) {
      const Finished done = try_to_follow(heading);
      must(testing::AssertionResult(done.status == 0) << heading << ": " << done);
    }
  }

  // Creates the Sandbox "old" and its Pod, as agent-sandbox would have left them. Returns the Pod's UID.
  Json create_old_sandbox(std::string_view version) {
    const std::string api_version = concat("agents.x-k8s.io/", version);
    const Json sandbox =
        cluster.apply(yaml(concat("{kind: Sandbox, metadata: {name: old}, spec: {", pod_template, "}}"))
                          .set("apiVersion", api_version));
    Json pod = yaml(R"({apiVersion: v1, kind: Pod, spec: {containers: [{name: main, image: old}]},
                        metadata: {name: old, labels: {agents.x-k8s.io/sandbox-name-hash: bd2b9bd6}}})");
    pod.edit("metadata")
        .edit("ownerReferences")
        .push(yaml("{kind: Sandbox, name: old, controller: true}")
                  .set("apiVersion", api_version)
                  .set("uid", sandbox["metadata"]["uid"]));
    return cluster.apply(pod)["metadata"]["uid"];
  }

  // Returns the config that the chart gives its Pods, as far as a local host can use it.
  [[nodiscard]] Json host_config() const {
    return {{"plugins", values["plugins"]},
            {"cluster", {{"installCRDs", false}}},
            {"leaderElection", {{"enabled", false}}},
            {"admission", admission_on(free_port())}};
  }

  // Installs the chart, and waits until the Sandbox "old" is reconciled.
  void install() {
    follow({"6. Install davit"});
    host.emplace(cluster, HostOptions{.config = host_config()});
    const std::string deployment = "/apis/apps/v1/namespaces/davit-system/deployments/davit";
    cluster.patch(
        deployment + "/status",
        {{"status", yaml("{replicas: 2, updatedReplicas: 2, readyReplicas: 2, availableReplicas: 2}")
                        .set("observedGeneration", cluster.get(deployment)["metadata"]["generation"])}});
    must(shows("/apis/agents.x-k8s.io/v1beta1/namespaces/default/sandboxes/old",
               "status: {selector: agents.x-k8s.io/sandbox-name-hash=bd2b9bd6}"));
    follow({"7. Check the result"});
  }

  // The commands wait until the garbage collector has deleted the release's Pods. It is started only now,
  // because it reads every kind, and so needs the conversion webhook.
  void go_back() {
    must(testing::AssertionResult(cluster.start_controller_manager()));
    host.reset();
    follow({"To any release"});
    EXPECT_EQ(cluster.get(old_controller)["spec"]["replicas"], Json(1));
  }

  testing::AssertionResult shows(std::string_view path, std::string_view part) {
    return eventually([&] { return cluster.get(path); }, includes(yaml(part)));
  }

  void write_values() const { (void)directory.write("values.yaml", values.dump()); }

  ControlPlane cluster;
  Json values = yaml(blocks_of("2. Carry the settings over", "yaml"));
  std::optional<Host> host;
};

TEST_F(Takeover, CrdsThatServeOnlyV1alpha1AreRefusedUntilTheGuideIsFollowedAndCanBeGivenBack) {
  const std::string extensions = "/apis/extensions.agents.x-k8s.io/v1alpha1/namespaces/default/";
  cluster.apply(old_definition("Sandbox", sandbox_definition, {"v1alpha1"}));
  for (const char* kind : {"SandboxTemplate", "SandboxWarmPool", "SandboxClaim"})
    cluster.apply(
        old_definition(kind, concat(lower_case(kind), "s.extensions.agents.x-k8s.io"), {"v1alpha1"}));
  const Json pod_uid = create_old_sandbox("v1alpha1");
  cluster.apply_yaml(
      concat("{apiVersion: extensions.agents.x-k8s.io/v1alpha1, kind: SandboxTemplate, "
             "metadata: {name: shell}, spec: {",
             pod_template, "}}\n---\n",
             "{apiVersion: extensions.agents.x-k8s.io/v1alpha1, kind: SandboxClaim, "
             "metadata: {name: mine}, spec: {sandboxTemplateRef: {name: shell}}}"));
  write_values();

  const auto gives_the_steps = AllOf(HasSubstr("does not serve v1beta1"), HasSubstr("kubectl apply"));
  EXPECT_THAT(try_to_follow("6. Install davit").err, gives_the_steps);
  const Json config = host_config().set("version", 1).set("admin", {{"listen", "127.0.0.1:0"}});
  const Finished refused = run_davit({"run", "--config", directory.write("config.yaml", config.dump()),
                                      "--kubeconfig", cluster.admin_kubeconfig()});
  EXPECT_EQ(refused.status, 2);
  EXPECT_THAT(refused.err, gives_the_steps);

  follow({"1. Make a backup", "2. Carry the settings over", "3. Stop the old controller",
          "4. Create pools for v1alpha1 claims", "5. Give the CRDs to the chart"});
  install();
  ASSERT_TRUE(shows(extensions + "sandboxclaims/mine", "status: {sandbox: {name: mine}}"));
  ASSERT_TRUE(shows("/apis/agents.x-k8s.io/v1beta1/namespaces/default/sandboxes/mine", "status: {}"));

  // The guide says to run this again after a conflict.
  ASSERT_TRUE(
      eventually([&] { return try_to_follow("To 0.4 or earlier"); }, testing::Field(&Finished::status, 0)));
  go_back();
  EXPECT_EQ(run_in_shell("migrate_to v1alpha1").status, 0);
  EXPECT_THAT(cluster.get(concat(definitions, sandbox_definition))["spec"],
              includes(yaml("versions: [{name: v1alpha1}]")));
  EXPECT_TRUE(shows(extensions + "sandboxclaims/mine", "spec: {sandboxTemplateRef: {name: shell}}"));
  EXPECT_TRUE(
      shows("/apis/agents.x-k8s.io/v1alpha1/namespaces/default/sandboxes/mine", "spec: {replicas: 1}"));
  EXPECT_TRUE(shows("/api/v1/namespaces/default/pods/mine",
                    "metadata: {ownerReferences: [{apiVersion: agents.x-k8s.io/v1alpha1}]}"));
  EXPECT_TRUE(shows("/apis/networking.k8s.io/v1/namespaces/default/networkpolicies/shell-network-policy",
                    "metadata: {finalizers: null}"));
  EXPECT_EQ(cluster.get(old_pod)["metadata"]["uid"], pod_uid);
}

TEST_F(Takeover, CrdsWithBothVersionsAreTakenOverMigratedAndGivenBack) {
  const std::string path = concat(definitions, sandbox_definition);
  cluster.apply(old_definition("Sandbox", sandbox_definition, {"v1alpha1", "v1beta1"}));
  const Json pod_uid = create_old_sandbox("v1alpha1");
  Json upgraded = old_definition("Sandbox", sandbox_definition, {"v1beta1", "v1alpha1"});
  cluster.apply(upgraded);
  values.edit("plugins").edit("sandbox").set("config", {{"v1alpha1", false}});
  write_values();
  EXPECT_THAT(try_to_follow("6. Install davit").err, HasSubstr("may still have objects stored as v1alpha1"));

  // The backup of the objects is made while agent-sandbox's webhook still converts them.
  follow({"1. Make a backup", "3. Stop the old controller"});
  cluster.patch(path, yaml(R"(spec: {conversion: {strategy: Webhook, webhook: {conversionReviewVersions: [v1],
      clientConfig: {service: {namespace: agent-sandbox-system, name: agent-sandbox-webhook-service}}}}})"));
  values.edit("plugins").edit("sandbox").set("config", {{"v1alpha1", true}});
  write_values();
  follow({"5. Give the CRDs to the chart"});
  install();

  follow({"Turning v1alpha1 off"});
  EXPECT_THAT(cluster.get(path)["spec"]["versions"], includes(yaml("[{name: v1beta1}]")));
  EXPECT_TRUE(shows(old_pod, "metadata: {ownerReferences: [{apiVersion: agents.x-k8s.io/v1beta1}]}"));

  go_back();
  EXPECT_EQ(cluster.get(path)["spec"]["versions"], upgraded["spec"]["versions"]);
  EXPECT_TRUE(shows("/apis/agents.x-k8s.io/v1beta1/namespaces/default/sandboxes/old",
                    "spec: {operatingMode: Running}"));
  EXPECT_EQ(cluster.get(old_pod)["metadata"]["uid"], pod_uid);
}

}  // namespace
}  // namespace davit::test
