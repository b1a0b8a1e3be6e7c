// Tests the WebApp example, and through it the operator layer, on a real API server.

#include "operator_test.hpp"
#include "os/file.hpp"
#include "support/paths.hpp"
#include "support/shell.hpp"

#include <algorithm>

namespace davit::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Ne;
using testing::Not;

TEST(Examples, AreShortAndDeclareNoRbacRuleByHand) {
  for (const auto& [file, most] : {std::pair{"webapp/webapp.cpp", 110}, {"reflector/reflector.cpp", 40}}) {
    const std::string source = os::read_file(source_path(concat("sdk/examples/", file)));
    EXPECT_LE(std::ranges::count(source, '\n'), most) << file;
    EXPECT_THAT(source, Not(HasSubstr("setup.allow"))) << file;
  }
  const std::string libraries =
      shell(R"(readelf --dynamic "$1" | grep NEEDED)", {build_path("sdk/examples/webapp.so")});
  for (const std::string_view line : split(trim(libraries), '\n')) {
    EXPECT_THAT(std::string(line),
                testing::ContainsRegex(R"(\[(ld-linux.*|libc|libgcc_s|libm|libstdc\+\+)\.so)"));
  }
}

class WebApps : public OperatorTest {
 protected:
  void start_webapp(Json plugins = {}) {
    start(plugins.set("webapp", catalog.plugin()));
    // The API server admits objects unchanged until it has loaded the webhook configurations.
    const auto dry_run = [&](std::string_view spec) {
      return cluster.create(path("example.com/v1", "webapps?dryRun=All"), yaml(shop(spec)));
    };
    must(eventually([&] { return dry_run("{}")["spec"]["secretName"]; }, "shop"));
    std::function<void()> denied = [&] { dry_run("image: 'shop:latest'"); };
    must(eventually([&] { return denied; }, fails(Code::Refused, "must not use the tag latest")));
  }

  void create(std::string_view spec = "{}") {
    cluster.apply_yaml(shop_secret, ns);
    cluster.apply_yaml(shop(spec), ns);
    wait_for_reason(app, "ChildNotReady");
  }

  void roll_out() {
    cluster.patch(deployment + "/status", rolled_out(cluster.get(deployment)));
    wait_for_reason(app, "Reconciled");
  }

  [[nodiscard]] std::vector<std::ptrdiff_t> writes_to_children() const {
    return {host->writes_to("configmaps"), host->writes_to("deployments"), host->writes_to("services"),
            host->writes_to("ingresses")};
  }

  Json versions_of_children() {
    Json versions;
    for (const std::string& child : {map, deployment, service, ingress})
      versions.push(cluster.get(child)["metadata"]["resourceVersion"]);
    return versions;
  }

  Json pod_template() { return cluster.get(deployment)["spec"]["template"]; }

  const std::string app = path("example.com/v1", "webapps/shop");
  const std::string map = path("v1", "configmaps/shop");
  const std::string deployment = path("apps/v1", "deployments/shop");
  const std::string service = path("v1", "services/shop");
  const std::string ingress = path("networking.k8s.io/v1", "ingresses/shop");
};

TEST_F(WebApps, CostOneWriteForEachChildAndThenNoneEvenAfterARestart) {
  start_webapp();
  create(
      "{replicas: 2, ingress: {host: shop.example.com}, config: {MODE: live}, resources: {requests: {cpu: "
      "'0.5'}}}");
  EXPECT_EQ(condition(cluster.get(app), "Ready")["message"],
            "Deployment shop is not ready: its controller has not seen its latest spec");
  roll_out();
  EXPECT_THAT(cluster.get(app),
              includes(yaml("status: {observedGeneration: 1, readyReplicas: 2, registered: true}")));
  EXPECT_THAT(pod_template()["spec"], includes(yaml(R"(
    containers: [{ports: [{containerPort: 8080}], resources: {requests: {cpu: 500m}}, securityContext: {readOnlyRootFilesystem: true}}]
    volumes: [{name: tmp, emptyDir: {}}])")));
  EXPECT_EQ(cluster.get(service)["metadata"]["ownerReferences"],
            Json::array({controller_reference(cluster.get(app))}));
  EXPECT_THAT(catalog.entries(), ElementsAre(ns + ".shop"));

  const Json versions = versions_of_children();
  reconcile_again(app, 10);
  host->start();
  reconcile_again(app, 2);
  EXPECT_EQ(versions_of_children(), versions);
  EXPECT_THAT(writes_to_children(), ElementsAre(1, 1, 1, 1));
  EXPECT_EQ(host->writes_to("webapps") + host->writes_to("webapps/status"), 3);
  for (const Audited& request : host->requests()) {
    const bool is_of_the_layer = request.resource == "services" || request.resource == "webapps/status";
    if (request.is_write() && is_of_the_layer) {
      EXPECT_THAT(request.uri, HasSubstr("fieldValidation=Strict"));
    }
  }
}

TEST_F(WebApps, SettleAlthoughAWebhookRewritesTheImage) {
  start_webapp({{"keeper", keeper("mirror: true")}});
  const Json probe = yaml(R"({metadata: {name: a}, spec: {selector: {matchLabels: {a: b}},
      template: {metadata: {labels: {a: b}}, spec: {containers: [{name: a, image: a}]}}}})");
  ASSERT_TRUE(
      eventually([&] { return cluster.create(path("apps/v1", "deployments?dryRun=All"), probe).dump(); },
                 HasSubstr("mirror/a")));
  create();
  roll_out();
  reconcile_again(app, 5);
  EXPECT_EQ(pod_template()["spec"]["containers"].item(0)["image"], "mirror/shop:1");
  EXPECT_EQ(host->writes_to("deployments"), 1);

  // A new host does not know what the webhook did, and so applies once more, which changes nothing.
  const Json versions = versions_of_children();
  host->start();
  // An attempt fails while the API server cannot yet reach the new host's webhook.
  const auto has_applied = [](const Audited& one) {
    return one.is_write() && one.resource == "deployments" && one.code != 500;
  };
  const auto applies = [&] { return std::ranges::count_if(host->requests(), has_applied); };
  ASSERT_TRUE(eventually(applies, 2));
  reconcile_again(app, 3);
  EXPECT_EQ(applies(), 2);
  EXPECT_EQ(versions_of_children(), versions);

  cluster.patch(deployment,
                yaml("[{op: replace, path: /spec/template/spec/containers/0/image, value: other}]"));
  EXPECT_TRUE(
      eventually([&] { return pod_template()["spec"]["containers"].item(0)["image"]; }, "mirror/shop:1"));
}

TEST_F(WebApps, RepairTheirOwnFieldsAndLeaveThoseOfOthers) {
  start_webapp();
  create("config: {MODE: live, OLD: x}");
  cluster.patch(deployment + "/scale", yaml("spec: {replicas: 7}"));
  cluster.patch(map,
                yaml("{metadata: {labels: {davit/controller: null}}, data: {MODE: edited, EXTRA: theirs}}"));
  EXPECT_TRUE(eventually(
      [&] { return cluster.get(map); },
      includes(yaml("{metadata: {labels: {davit/controller: webapp}}, data: {MODE: live, EXTRA: theirs}}"))));
  const Json uid = cluster.get(service)["metadata"]["uid"];
  cluster.remove(service);
  EXPECT_TRUE(eventually([&] { return cluster.get(service)["metadata"]["uid"]; },
                         testing::AllOf(Ne(uid), Ne(Json()))));

  cluster.apply_yaml(shop("{image: 'shop:2', config: {MODE: live}}"), ns);
  ASSERT_TRUE(eventually([&] { return pod_template().dump(); }, HasSubstr("shop:2")));
  EXPECT_EQ(cluster.get(deployment)["spec"]["replicas"], 7);
  EXPECT_EQ(cluster.get(map)["data"], yaml("{MODE: live, EXTRA: theirs}"));

  // A Service's selector is one field, so a key that was added to it is drift.
  host->stop();
  const Json selector = cluster.get(service)["spec"]["selector"];
  cluster.patch(service, yaml("spec: {selector: {added: x}}"));
  host->start();
  EXPECT_TRUE(eventually([&] { return cluster.get(service)["spec"]["selector"]; }, selector));
}

TEST_F(WebApps, LeaveAnObjectThatIsNotTheirsUntouchedAndSaySo) {
  const Json theirs =
      cluster
          .apply_yaml(R"({apiVersion: v1, kind: Service, spec: {ports: [{port: 1}]}, metadata: {name: shop,
      ownerReferences: [{apiVersion: v1, kind: Pod, name: other, uid: '1', controller: true}]}})",
                      ns)
          .front();
  const Json users =
      cluster.apply_yaml("{apiVersion: v1, kind: ConfigMap, metadata: {name: shop}, data: {a: b}}", ns)
          .front();
  start_webapp();
  cluster.apply_yaml(shop_secret, ns);
  cluster.apply_yaml(shop(), ns);
  EXPECT_EQ(wait_for_reason(app, "NameTaken"),
            "ConfigMap shop already exists, and was not made for this WebApp");
  EXPECT_EQ(cluster.get(map), users);

  cluster.remove(map);
  EXPECT_TRUE(eventually([&] { return condition(cluster.get(app), "Ready")["message"]; },
                         "Service shop already exists, and belongs to the Pod other"));
  EXPECT_EQ(cluster.get(service), theirs);
  EXPECT_EQ(host->writes_to("services"), 0);
}

TEST_F(WebApps, RollTheirPodsWithTheirSecretAndWaitWithoutPruningWhileItIsMissing) {
  start_webapp();
  create("ingress: {host: shop.example.com}");
  const Json first = pod_template();
  const std::string secret = path("v1", "secrets/shop");
  cluster.patch(secret, yaml("metadata: {labels: {only: metadata}}"));
  reconcile_again(app);
  EXPECT_EQ(pod_template(), first);
  cluster.patch(secret, yaml("stringData: {PASSWORD: changed}"));
  EXPECT_TRUE(eventually([&] { return pod_template(); }, Ne(first)));

  cluster.remove(secret);
  wait_for_reason(app, "ReferenceNotFound");
  cluster.apply_yaml(shop(), ns);
  EXPECT_EQ(wait_for_reason(app, "ReferenceNotFound"), "Secret shop does not exist");
  for (const std::string& child : {deployment, service, ingress})
    EXPECT_FALSE(cluster.get(child).is_null()) << child;

  cluster.apply_yaml(shop_secret, ns);
  EXPECT_TRUE(eventually([&] { return cluster.get(ingress); }, Json()));
  wait_for_reason(app, "ChildNotReady");
}

TEST_F(WebApps, KeepTheirFinalizerWhileTheCatalogIsDown) {
  start_webapp();
  create();
  catalog.is_down = true;
  cluster.remove(app);
  const auto events = [&] {
    return Json::array(cluster.list(path("v1", "events?fieldSelector=reason=FinalizerFailed")));
  };
  ASSERT_TRUE(
      eventually(events, includes(yaml("[{type: Warning, involvedObject: {kind: WebApp, name: shop}}]"))));
  EXPECT_THAT(wait_for_reason(app, "FinalizerFailed"), testing::AllOf(HasSubstr("DELETE"), HasSubstr("503")));
  EXPECT_TRUE(has_finalizer(cluster.get(app), "example.com/catalog"));

  catalog.is_down = false;
  EXPECT_TRUE(eventually([&] { return cluster.get(app); }, Json()));
  EXPECT_THAT(catalog.entries(), IsEmpty());
  EXPECT_THAT(host->log() + events().dump() + host->fetch("/status").body, Not(HasSubstr("s3cret-token")));
}

TEST_F(WebApps, AreCheckedOnlyWhenTheirSpecChanges) {
  cluster.apply_yaml(shop("image: 'shop:latest'"), ns);
  cluster.patch(app, yaml("metadata: {finalizers: [example.com/other]}"));
  start({{"webapp", catalog.plugin()}});
  std::function<void()> change = [&] {
    cluster.patch(app + "?dryRun=All", yaml("spec: {image: 'shop:1', port: 81}"));
  };
  ASSERT_TRUE(eventually([&] { return change; }, fails(Code::Refused, "spec.port: cannot be changed")));
  ASSERT_TRUE(eventually([&] { return has_finalizer(cluster.get(app), "example.com/catalog"); }));

  host->stop(SIGKILL);
  cluster.remove(app);
  cluster.patch(app, yaml("metadata: {finalizers: null}"));
  EXPECT_EQ(cluster.get(app), Json());
}

// Returns what the plugin has applied to a child, without what depends on a UID.
Json applied_part(Json child) {
  child.edit("metadata").edit("annotations").erase("davit/applied");
  for (Json& owner : child.edit("metadata").edit("ownerReferences").edit_items()) owner.erase("uid");
  for (const char* const field : {"creationTimestamp", "generation", "resourceVersion", "uid"})
    child.edit("metadata").erase(field);
  if (child["kind"] == "Deployment")
    child.edit("spec").edit("template").edit("metadata").edit("annotations").erase("example.com/secret");
  child.erase("status");
  return child;
}

TEST_F(WebApps, HaveTheSameChildrenWithNoCluster) {
  start_webapp();
  OfflineCluster offline({.config = {{"plugins", {{"webapp", catalog.plugin()}}}}});
  offline.on_http([](const OfflineCluster::HttpRequest&) { return OfflineCluster::HttpResponse{201}; });
  offline.apply_yaml(shop_secret, ns);
  cluster.apply_yaml(shop_secret, ns);

  for (const char* const spec : {"{replicas: 2, ingress: {host: a.example.com}, config: {A: a, B: b}, "
                                 "resources: {requests: {cpu: 1, memory: 1Gi}}}",
                                 "{image: 'shop:2', config: {A: c}, resources: {requests: {cpu: '0.5'}}}"}) {
    offline.apply_yaml(shop(spec), ns);
    offline.settle();
    cluster.apply_yaml(shop(spec), ns);
    wait_for_reason(app, "ChildNotReady");
    EXPECT_THAT(offline.errors(), IsEmpty());
    // The API server adds defaults, which a test with no cluster lacks.
    for (const std::string& child : {map, deployment, service, ingress}) {
      const Json predicted = offline.get(child);
      EXPECT_EQ(cluster.get(child).is_null(), predicted.is_null()) << child;
      if (predicted.is_null()) continue;
      EXPECT_THAT(cluster.get(child), includes(applied_part(predicted)));
    }
    EXPECT_EQ(cluster.get(map)["data"], offline.get(map)["data"]);
    EXPECT_EQ(pod_template()["spec"]["containers"].item(0)["resources"],
              offline.get(deployment)["spec"]["template"]["spec"]["containers"].item(0)["resources"]);
  }
  EXPECT_THAT([&] { offline.patch(app, yaml("spec: {port: 81}")); },
              fails(Code::Refused, "spec.port: cannot be changed"));
  for (const char* const resource :
       {"configmaps", "deployments", "services", "ingresses", "webapps", "webapps/status"})
    EXPECT_TRUE(eventually([&] { return host->writes_to(resource); }, offline.writes_to(resource)))
        << resource;
}

}  // namespace
}  // namespace davit::test
