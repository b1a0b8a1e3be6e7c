// Tests the conversion of the Sandbox's v1alpha1. These tests change the Sandbox CRD, so they need their own
// control plane.

#include "fixture.hpp"

#include <davit/text.hpp>

namespace davit::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

constexpr std::string_view definition =
    "/apis/apiextensions.k8s.io/v1/customresourcedefinitions/sandboxes.agents.x-k8s.io";

class Conversion : public HostTest {
 protected:
  void TearDown() override {
    // Deleting the Sandboxes needs the host's conversion webhook.
    if (!host || !host->process().running()) start(true);
    cluster.remove(path("v1beta1"));
    EXPECT_TRUE(eventually([&] { return cluster.list(path("v1beta1")); }, testing::IsEmpty()));
    // A running host would create the CRD again at once.
    host.reset();
    cluster.remove(definition);
    EXPECT_TRUE(eventually([&] { return cluster.get(definition); }, Json()));
  }

  [[nodiscard]] HostOptions options(bool alpha) const {
    HostOptions made = scripted_host("{leaderElection: {enabled: false}, plugins: {scripted: null}}");
    made.config.edit("plugins").edit("sandbox").set("config", {{"v1alpha1", alpha}});
    made.config.set("admission", admission_on(port));
    return made;
  }

  void start(bool alpha) {
    host.reset();
    host.emplace(cluster, options(alpha));
    EXPECT_TRUE(logs(*host, "controller started"));
  }

  [[nodiscard]] std::string path(std::string_view version, std::string_view name = {}) const {
    return concat("/apis/agents.x-k8s.io/", version, "/namespaces/", ns, "/sandboxes",
                  name.empty() ? "" : "/", name);
  }

  // The creation is retried, since the API server sees the CRD and its `caBundle` a moment after they are
  // written.
  void create_alpha(std::string_view name, std::string_view annotations = "{}") {
    const Json sandbox =
        yaml(concat("{apiVersion: agents.x-k8s.io/v1alpha1, kind: Sandbox, metadata: {name: ", name,
                    ", annotations: ", annotations,
                    "}, spec: {service: false, podTemplate: {spec: {containers: [{name: a, image: a}]}}}}"));
    ASSERT_TRUE(
        eventually([&] { return cluster.create(path("v1alpha1"), sandbox)["spec"]["replicas"]; }, Json(1)));
  }

  testing::AssertionResult shows(std::string_view version, std::string_view name, std::string_view part) {
    return eventually([&] { return cluster.get(path(version, name)); }, includes(yaml(part)));
  }

  // Changes the storage version, as releases of agent-sandbox did. A running host would undo the edit.
  void store_as(std::string_view version) {
    const auto storage = [&] {
      return cluster.get("/apis/agents.x-k8s.io/v1beta1")["resources"].item(0)["storageVersionHash"];
    };
    const Json before = storage();
    cluster.patch(definition, yaml(concat("[{op: replace, path: /spec/versions/0/storage, value: ",
                                          version == "v1beta1" ? "true" : "false",
                                          "}, {op: replace, path: /spec/versions/1/storage, value: ",
                                          version == "v1alpha1" ? "true" : "false", "}]")));
    ASSERT_TRUE(eventually(storage, testing::Ne(before)));
  }

  const std::uint16_t port = free_port();
  std::optional<Host> host;
};

TEST_F(Conversion, ScalingV1alpha1SuspendsAndAV1beta1ResumeShowsAsOneReplica) {
  start(true);
  create_alpha("a", "{mine: kept, api.agents.x-k8s.io/v1alpha1-sandbox-state: 'not JSON'}");
  EXPECT_TRUE(shows("v1beta1", "a", "spec: {operatingMode: Running, replicas: null, service: false}"));
  EXPECT_TRUE(
      eventually([&] { return cluster.patch(path("v1alpha1", "a/scale"), yaml("spec: {replicas: 0}")); },
                 includes(yaml("status: {replicas: 0}"))));
  EXPECT_TRUE(shows("v1beta1", "a", "spec: {operatingMode: Suspended}"));
  EXPECT_TRUE(eventually([&] { return condition(cluster.get(path("v1beta1", "a")), "Suspended")["reason"]; },
                         "PodTerminated"));

  cluster.patch(path("v1beta1", "a"), yaml("spec: {operatingMode: Running}"));
  EXPECT_TRUE(shows("v1alpha1", "a", R"(
    metadata: {annotations: {mine: kept, api.agents.x-k8s.io/v1alpha1-sandbox-state: null}}
    spec: {replicas: 1, operatingMode: null}
    status: {replicas: 1})"));
}

TEST_F(Conversion, TheControllerRestoresANodeNameThatAV1alpha1WriteDrops) {
  start(true);
  create_alpha("a");
  const std::string pod = concat("/api/v1/namespaces/", ns, "/pods/a");
  ASSERT_TRUE(eventually([&] { return cluster.get(pod).is_object(); }));
  cluster.create(pod + "/binding", yaml("{metadata: {name: a}, target: {name: node-1}}"));
  ASSERT_TRUE(shows("v1beta1", "a", "status: {nodeName: node-1}"));
  cluster.patch(path("v1alpha1", "a"), yaml("metadata: {labels: {touched: ''}}"));
  EXPECT_TRUE(shows("v1beta1", "a", "{metadata: {labels: {touched: ''}}, status: {nodeName: node-1}}"));
}

TEST_F(Conversion, ACacheThatNeedsOurOwnWebhookSyncsAndTurningItOffIsRejectedUntilObjectsAreMigrated) {
  start(true);
  host.reset();
  store_as("v1alpha1");
  create_alpha("old");
  store_as("v1beta1");

  const Scratch directory;
  Json config = options(false).config;
  config.set("version", 1).set("name", ns).set("admin", {{"listen", "127.0.0.1:0"}});
  const Finished refused = run_davit({"run", "--config", directory.write("config.yaml", config.dump()),
                                      "--kubeconfig", cluster.admin_kubeconfig()});
  EXPECT_EQ(refused.status, 2) << refused;
  EXPECT_THAT(refused.err, AllOf(HasSubstr("stored as v1alpha1"), HasSubstr("kubectl replace"),
                                 HasSubstr("storedVersions")));

  start(true);
  EXPECT_EQ(host->fetch("/readyz").status, 200);
  ASSERT_TRUE(shows("v1beta1", "old", "status: {selector: agents.x-k8s.io/sandbox-name-hash=bd2b9bd6}"));
  cluster.replace(path("v1beta1", "old"), cluster.get(path("v1beta1", "old")));
  cluster.patch(concat(definition, "/status"), yaml("status: {storedVersions: [v1beta1]}"));
  start(false);
  EXPECT_TRUE(eventually([&] { return cluster.get(definition)["spec"]; },
                         includes(yaml("{versions: [{name: v1beta1}], conversion: {strategy: None}}"))));
  EXPECT_TRUE(shows("v1beta1", "old", "spec: {operatingMode: Running}"));
}

}  // namespace
}  // namespace davit::test
