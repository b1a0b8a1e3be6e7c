// The plugin under other settings: runtime profiles, tracing, every namespace, and the extensions' v1alpha1.

#include "extensions_fixture.hpp"
#include "support/scripted_server.hpp"

#include <davit/text.hpp>

#include <utility>

namespace davit::test {
namespace {

using testing::HasSubstr;

class Profiles : public ExtensionsTest {
 protected:
  Profiles()
      : ExtensionsTest(
            {.config =
                 yaml("plugins: {sandbox: {config: {profiles: {gpu: {nodeSelector: {gpu: a100}}}}}}")}) {}

  void create_with(std::string_view name, std::string_view profile, std::string_view pod_spec = "{}") const {
    create(name,
           concat("podTemplate: {spec: ", pod_spec, ", metadata: {annotations: {",
                  "cocoonset.cocoonstack.io/mode: clone, sandbox.cocoonstack.io/runtime: ", profile, "}}}"));
  }
};

TEST_F(Profiles, FillInWhatIsAbsentAndFailOnAConflict) {
  create_with("a", "vk-cocoon");
  EXPECT_THAT(await("pods", "a"), includes(yaml(R"(
    metadata:
      annotations:
        cocoonset.cocoonstack.io/mode: clone
        cocoonset.cocoonstack.io/managed: "true"
        cocoonset.cocoonstack.io/image: busybox:1.36
        cocoonset.cocoonstack.io/os: linux
    spec: {nodeSelector: {node.kubernetes.io/instance-type: virtual-node}})")));
  EXPECT_THAT(pod("a")["spec"]["tolerations"].item(0),
              includes(yaml("{key: virtual-kubelet.io/provider, operator: Exists, effect: NoSchedule}")));
  EXPECT_THAT(std::string(pod("a")["metadata"]["annotations"]["vm.cocoonstack.io/name"].as_string()),
              testing::MatchesRegex(concat("sandbox-", ns, "-a-[0-9a-f]{8}")));
  create_with("own", "gpu");
  EXPECT_EQ(await("pods", "own")["spec"]["nodeSelector"], yaml("gpu: a100"));

  create_with("class", "vk-cocoon", "{runtimeClassName: kata}");
  create_with("node", "vk-cocoon", "{nodeName: node-1}");
  create_with("selector", "gpu", "{nodeSelector: {gpu: t4}}");
  create_with("unknown", "nonesuch");
  for (const auto& [name, cause] : std::map<std::string, std::string>{{"class", "runtimeClassName"},
                                                                      {"node", "nodeName"},
                                                                      {"selector", "nodeSelector"},
                                                                      {"unknown", "nonesuch"}}) {
    EXPECT_TRUE(reports(name, "Ready=False/ReconcilerError"));
    EXPECT_THAT(condition(sandbox(name), "Ready").dump(), HasSubstr(cause));
    EXPECT_TRUE(pod(name).is_null());
  }
}

struct CollectorHolder {
  ScriptedServer collector{[](Exchange& exchange) { exchange.reply(200, "{}"); }};
};

class Tracing : protected CollectorHolder, public ExtensionsTest {
 protected:
  Tracing() : ExtensionsTest({.config = {{"tracing", {{"endpoint", collector.url()}}}}}) {}

  [[nodiscard]] Json::Array spans() const {
    Json::Array found;
    for (const Received& request : collector.requests()) {
      EXPECT_EQ(request.path, "/v1/traces");
      const Json scope = yaml(request.body)["resourceSpans"].item(0)["scopeSpans"].item(0);
      for (const Json& span : scope["spans"].items()) found.push_back(span);
    }
    return found;
  }
};

TEST_F(Tracing, AClaimAndItsSandboxJoinTheClientsTrace) {
  const std::string trace = "4bf92f3577b34da6a3ce929d0e0e4736";
  const std::string parent = "00f067aa0ba902b7";
  const std::string context = Json{{"traceparent", concat("00-", trace, "-", parent, "-01")}}.dump();
  create_template();
  create_pool("warm", 0);
  Json claim = yaml(
      "{apiVersion: extensions.agents.x-k8s.io/v1beta1, kind: SandboxClaim, "
      "spec: {warmPoolRef: {name: warm}}}");
  claim.set("metadata", {{"name", "a"}, {"annotations", {{"opentelemetry.io/trace-context", context}}}});
  cluster.create(path("sandboxclaims"), claim);

  for (const char* name : {"ReconcileSandboxClaim", "ReconcileSandbox"}) {
    const Json span{{"name", name}, {"traceId", trace}, {"parentSpanId", parent}};
    EXPECT_TRUE(eventually([&] { return spans(); }, testing::Contains(includes(span))));
  }
}

class AllNamespaces : public ExtensionsTest {
 protected:
  AllNamespaces() : ExtensionsTest({.config = yaml("cluster: {namespaces: null}")}) {}
};

TEST_F(AllNamespaces, AClaimNeverAdoptsFromAnotherNamespace) {
  create_template();
  const std::vector<std::string> warm = fill_pool(1);
  const std::string first = std::exchange(ns, cluster.fresh_namespace());
  create_template();
  create_pool("warm", 0);
  create_claim("a");
  EXPECT_EQ(bound_sandbox("a"), "a");
  ns = first;
  EXPECT_EQ(pooled_sandboxes(), warm);
}

class V1alpha1 : public ExtensionsTest {
 protected:
  V1alpha1()
      : ExtensionsTest({.config = yaml("plugins: {sandbox: {config: {v1alpha1: true}}}")
                                      .set("admission", admission_on(free_port()))}) {}

  [[nodiscard]] std::string v1alpha1_path(std::string_view rest) const {
    return concat("/apis/extensions.agents.x-k8s.io/v1alpha1/namespaces/", ns, "/", rest);
  }
};

// Last, since the CRDs that it leaves behind need its webhook.
TEST_F(V1alpha1, LosesNothingInEitherDirection) {
  for (const char* resource : {"sandboxtemplates", "sandboxwarmpools", "sandboxclaims"}) {
    ASSERT_TRUE(eventually([&] { return cluster.get(v1alpha1_path(resource))["items"]; }, Json::array()));
  }
  create_template("volumeClaimTemplatesPolicy: Overrides");
  create_claim("a", pvc_template("data"));
  // CRDs that someone else installed convert only once the host has registered with them.
  ASSERT_TRUE(eventually(
      [&] { return cluster.get(v1alpha1_path("sandboxtemplates/shell"))["metadata"]["annotations"]; },
      includes(yaml("api.agents.x-k8s.io/v1beta1-volume-claim-templates-policy: Overrides"))));
  ASSERT_TRUE(
      eventually([&] { return cluster.get(v1alpha1_path("sandboxclaims/a"))["spec"]["warmpool"]; }, "warm"));
  for (const auto& [resource, name] : {std::pair{"sandboxtemplates", "shell"}, {"sandboxclaims", "a"}}) {
    const Json before = cluster.get(path(resource, name))["spec"];
    const std::string old = v1alpha1_path(concat(resource, "/", name));
    ASSERT_TRUE(eventually([&] { return cluster.replace(old, cluster.get(old)).is_object(); }));
    EXPECT_EQ(cluster.get(path(resource, name))["spec"], before);
  }

  const Json spec = yaml("{sandboxTemplateRef: {name: shell}, warmpool: none}");
  cluster.create(
      v1alpha1_path("sandboxclaims"),
      yaml("{apiVersion: extensions.agents.x-k8s.io/v1alpha1, kind: SandboxClaim, metadata: {name: b}}")
          .set("spec", spec));
  EXPECT_EQ(cluster.get(path("sandboxclaims", "b"))["spec"]["warmPoolRef"]["name"], "shadow-pool-shell");
  EXPECT_THAT(cluster.get(v1alpha1_path("sandboxclaims/b"))["spec"], includes(spec));
}

}  // namespace
}  // namespace davit::test
