// Tests the rules for an operator's children that the WebApp example does not reach.

#include "operator_test.hpp"
#include "support/faulty_http_proxy.hpp"

#include <algorithm>

namespace davit::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class Bundles : public OperatorTest {
 protected:
  void start_keeper(std::string_view config = "{}", const HostOptions& options = {}) {
    start({{"keeper", keeper(config)}}, options);
  }

  void set_spec(std::string_view spec, std::string_view name = "b") {
    cluster.apply({{"apiVersion", "test.example.com/v1"},
                   {"kind", "Bundle"},
                   {"metadata", {{"name", name}}},
                   {"spec", yaml(spec)}},
                  ns);
  }

  void remove_bundle_by_force() {
    cluster.patch(bundle, yaml("metadata: {finalizers: null}"));
    cluster.remove(bundle);
  }

  // Starts the host behind a proxy that can delay its watches and answer its requests.
  FaultyHttpProxy& start_behind_proxy() {
    const std::string host_ns = cluster.fresh_namespace();
    proxy_.emplace(cluster, host_ns, host_ns);
    start_keeper("{}", {.ns = host_ns, .cluster = {{"server", proxy_->url()}}});
    return *proxy_;
  }

  void TearDown() override { host.reset(); }

  std::vector<std::string> maps() {
    std::vector<std::string> names;
    for (const Json& map : cluster.list(path("v1", "configmaps"))) names.emplace_back(name_of(map));
    return names;
  }

  testing::AssertionResult has_maps(const std::vector<std::string>& names) {
    return eventually([&] { return maps(); }, names);
  }

  const std::string bundle = path("test.example.com/v1", "bundles/b");
  const std::string role = "/apis/rbac.authorization.k8s.io/v1/clusterroles/" + ns;

 private:
  std::optional<FaultyHttpProxy> proxy_;
};

TEST_F(Bundles, PruneNothingAfterAnExceptionAndKeepTheStatusThatWasSet) {
  start_keeper("token: open-sesame");
  set_spec("maps: [a, b, c]");
  wait_for_reason(bundle, "Reconciled");
  EXPECT_EQ(condition(cluster.get(bundle), "HasMaps"),
            yaml("{type: HasMaps, status: 'True', reason: Counted, message: ''}"));

  set_spec("maps: [a, throw open-sesame, b]");
  EXPECT_EQ(wait_for_reason(bundle, "ReconcileFailed"), "asked to throw (hidden)");
  EXPECT_THAT(maps(), ElementsAre("a", "b", "c"));
  EXPECT_EQ(cluster.get(bundle)["status"]["mapCount"], 1);

  set_spec("maps: [a, a]");
  EXPECT_TRUE(eventually([&] { return condition(cluster.get(bundle), "Ready")["message"]; },
                         "ConfigMap a is kept twice"));
  set_spec("maps: [a]");
  EXPECT_TRUE(has_maps({"a"}));
}

TEST_F(Bundles, PruneNoObjectThatOnlyLooksLikeAChild) {
  start_keeper();
  set_spec("maps: [a]");
  wait_for_reason(bundle, "Reconciled");
  Json copy = cluster.get(path("v1", "configmaps/a"));
  copy.edit("metadata").set("name", "copy").erase("resourceVersion");
  cluster.create(path("v1", "configmaps"), copy);
  copy.edit("metadata").set("name", "ownerless-copy").erase("ownerReferences");
  cluster.create(path("v1", "configmaps"), copy);
  set_spec("maps: [z]");
  EXPECT_TRUE(has_maps({"copy", "ownerless-copy", "z"}));
  reconcile_again(bundle);
  EXPECT_THAT(maps(), ElementsAre("copy", "ownerless-copy", "z"));
}

TEST_F(Bundles, AdoptTheirChildrenAfterARestoreAndThoseThatAnotherOperatorMadeForThem) {
  start_keeper();
  set_spec("maps: [a, b, c]");
  wait_for_reason(bundle, "Reconciled");
  host->stop();
  const Json uid = cluster.get(path("v1", "configmaps/a"))["metadata"]["uid"];
  for (const char* const name : {"configmaps/a", "configmaps/c"})
    cluster.patch(path("v1", name), yaml("metadata: {ownerReferences: null}"));
  // This child comes from another namespace.
  cluster.patch(path("v1", "configmaps/a"),
                yaml("metadata: {annotations: {davit/parent: old/b, davit/child: old/a}}"));
  remove_bundle_by_force();
  set_spec("maps: [a, b, d]");
  const Json owners = Json::array({controller_reference(cluster.get(bundle))});
  cluster.create(path("v1", "configmaps"), {{"metadata", {{"name", "d"}, {"ownerReferences", owners}}}});

  host->start();
  wait_for_reason(bundle, "Reconciled");
  EXPECT_THAT(maps(), ElementsAre("a", "b", "d"));
  EXPECT_EQ(cluster.get(path("v1", "configmaps/a"))["metadata"]["uid"], uid);
  for (const Json& map : cluster.list(path("v1", "configmaps"))) {
    EXPECT_EQ(map["metadata"]["ownerReferences"], owners);
    EXPECT_EQ(map["data"]["name"], name_of(map));
  }
}

TEST_F(Bundles, PruneAVolumeOnlyOnRequest) {
  const std::string claim = path("v1", "persistentvolumeclaims/b");
  start_keeper();
  set_spec("claim: true");
  EXPECT_EQ(wait_for_reason(bundle, "ChildNotReady"),
            "PersistentVolumeClaim b is not ready: it is not bound");
  set_spec("job: false");
  wait_for_reason(bundle, "Reconciled");
  EXPECT_THAT(cluster.get(claim),
              includes(yaml("{kind: PersistentVolumeClaim, metadata: {deletionTimestamp: null}}")));

  start_keeper("pruneClaims: true");
  EXPECT_TRUE(eventually([&] { return cluster.get(claim).is_null() || is_deleting(cluster.get(claim)); }));
}

TEST_F(Bundles, HaveAFinalizerOnlyWhileTheyHaveAChildThatTheyCannotOwn) {
  start_keeper();
  for (const bool by_deletion : {false, true}) {
    set_spec("role: true");
    ASSERT_TRUE(eventually([&] { return cluster.get(role); },
                           includes(yaml("{kind: ClusterRole, metadata: {ownerReferences: null}}"))));
    EXPECT_TRUE(has_finalizer(cluster.get(bundle), "davit/keeper"));
    by_deletion ? cluster.remove(bundle) : set_spec("job: false");
    EXPECT_TRUE(eventually([&] { return has_finalizer(cluster.get(bundle), "davit/keeper"); }, false));
    EXPECT_EQ(cluster.get(role), Json());
  }
  EXPECT_TRUE(eventually([&] { return cluster.get(bundle); }, Json()));
}

TEST_F(Bundles, ThatOrphanTheirChildrenLeaveOneThatTheyCannotOwn) {
  FaultyHttpProxy& proxy = start_behind_proxy();
  set_spec("role: true");
  wait_for_reason(bundle, "Reconciled");

  // The test removes the finalizer `orphan` as the garbage collector would, before the host sees the
  // deletion.
  proxy.hold_watches(true, "bundles");
  cluster.remove(bundle, {{"propagationPolicy", "Orphan"}});
  cluster.patch(bundle, yaml("metadata: {finalizers: [example.com/nothing, davit/keeper]}"));
  proxy.hold_watches(false);
  ASSERT_TRUE(eventually([&] { return cluster.get(bundle); }, Json()));
  EXPECT_THAT(cluster.get(role), includes(yaml("kind: ClusterRole")));

  set_spec("role: true");
  wait_for_reason(bundle, "Reconciled");
  cluster.remove(bundle);
  EXPECT_TRUE(eventually([&] { return cluster.get(role); }, Json()));
}

TEST_F(Bundles, ConfirmWhatTheyReadBeforeTheyPrune) {
  cluster.apply_yaml("{apiVersion: v1, kind: ConfigMap, metadata: {name: list}}", ns);
  FaultyHttpProxy& proxy = start_behind_proxy();
  set_spec("{maps: [a], mapsFrom: list}");
  wait_for_reason(bundle, "Reconciled");

  // The name moves from the spec to the list, and the host sees only its removal from the spec.
  proxy.hold_watches(true, "configmaps");
  cluster.patch(path("v1", "configmaps/list"), yaml("data: {a: ''}"));
  set_spec("mapsFrom: list");
  const auto reads_of_list = [&] {
    return std::ranges::count_if(host->requests(), [](const Audited& one) { return one.name == "list"; });
  };
  const auto before = reads_of_list();
  ASSERT_TRUE(eventually(reads_of_list, testing::Ge(before + 1)));
  proxy.hold_watches(false);
  reconcile_again(bundle, 2);
  EXPECT_THAT(maps(), ElementsAre("a", "list"));
  EXPECT_EQ(host->writes_to("configmaps"), 1);
}

TEST_F(Bundles, DoNotOverwriteAnObjectThatHasReplacedACachedChild) {
  FaultyHttpProxy& proxy = start_behind_proxy();
  set_spec("texts: {a: '1'}");
  wait_for_reason(bundle, "Reconciled");

  proxy.hold_watches(true, "secrets");
  cluster.remove(path("v1", "secrets/b"));
  const Json theirs =
      cluster.create(path("v1", "secrets"), yaml("{metadata: {name: b}, stringData: {a: theirs}}"));
  set_spec("texts: {a: '2'}");
  ASSERT_TRUE(eventually([&] { return host->writes_to("secrets"); }, testing::Ge(3)));
  EXPECT_THAT(host->log(), testing::Not(HasSubstr(" error ")));
  proxy.hold_watches(false);
  wait_for_reason(bundle, "NameTaken");
  EXPECT_EQ(cluster.get(path("v1", "secrets/b")), theirs);
}

TEST_F(Bundles, DoNotOverwriteAnObjectThatAppearsBetweenTheirReadAndTheirApply) {
  FaultyHttpProxy& proxy = start_behind_proxy();
  const Json theirs =
      cluster.create(path("v1", "configmaps"), yaml("{metadata: {name: a}, data: {other: theirs}}"));
  proxy.intercept(
      [](const Received& request) {
        return request.method == "GET" && request.path.ends_with("/configmaps/a");
      },
      [](Exchange& exchange) {
        exchange.reply(404, R"({"kind": "Status", "code": 404, "reason": "NotFound"})");
      });
  set_spec("maps: [a]");
  ASSERT_TRUE(eventually([&] { return host->writes_to("configmaps"); }, testing::Ge(2)));
  EXPECT_EQ(cluster.get(path("v1", "configmaps/a")), theirs);
}

TEST_F(Bundles, NeverPutBackWhatTheyReadFromAChildThatHasChangedSince) {
  const std::string echo = path("v1", "configmaps/echo");
  start_keeper();
  set_spec("echo: true");
  wait_for_reason(bundle, "Reconciled");
  // Each edit reaches the host through two watches, in either order.
  for (int edit = 0; edit < 20; ++edit) {
    const Json data{{"key", std::to_string(edit)}};
    const Json hash = cluster.patch(echo, {{"data", data}})["metadata"]["annotations"]["davit/applied"];
    ASSERT_TRUE(eventually([&] {
      return cluster.get(echo)["metadata"]["annotations"]["davit/applied"] != hash ||
             cluster.get(echo)["data"] != data;
    }));
    ASSERT_EQ(cluster.get(echo)["data"], data);
  }
}

TEST_F(Bundles, CanKeepAChildThatIsNeverChangedOrPrunedEvenAfterARestore) {
  const std::string secret = path("v1", "secrets/password");
  start_keeper();
  set_spec("password: a");
  wait_for_reason(bundle, "Reconciled");
  host->stop();
  cluster.patch(secret, yaml("metadata: {ownerReferences: null}"));
  remove_bundle_by_force();
  set_spec("{password: b, maps: [pruned]}");
  host->start();
  ASSERT_TRUE(has_maps({"pruned"}));
  EXPECT_EQ(cluster.get(secret)["metadata"]["ownerReferences"],
            Json::array({controller_reference(cluster.get(bundle))}));

  set_spec("maps: [last]");
  ASSERT_TRUE(has_maps({"last"}));
  reconcile_again(bundle);
  EXPECT_EQ(cluster.get(secret)["data"], yaml("key: YQ=="));
  EXPECT_EQ(host->writes_to("secrets"), 2);
}

TEST_F(Bundles, KeepTheirStatusIfTheyAreEditedDuringAReconcile) {
  const ScriptedServer outside([&](Exchange& exchange) {
    cluster.patch(bundle,
                  {{"metadata", {{"labels", {{"edit", std::to_string(exchange.request().number)}}}}}});
    exchange.reply(200);
  });
  start_keeper();
  set_spec(concat("outside: ", outside.url()));
  wait_for_reason(bundle, "Reconciled");
  EXPECT_EQ(outside.requests().size(), 1U);
}

TEST_F(Bundles, KeepASecretsValueOutOfTheApiServersRefusal) {
  cluster.apply_yaml("{apiVersion: v1, kind: Secret, metadata: {name: s}, stringData: {key: hunter2}}", ns);
  start_keeper();
  set_spec("{job: true, jobSecret: s}");
  wait_for_reason(bundle, "ChildNotReady");
  cluster.patch(path("v1", "secrets/s"), yaml("stringData: {key: hunter3}"));
  EXPECT_EQ(wait_for_reason(bundle, "ReconcileFailed"),
            "Job b: the object is invalid: spec.template: field is immutable");
  EXPECT_THAT(host->log(), testing::Not(HasSubstr("hunter")));
}

TEST_F(Bundles, OnlyTheFirstOperatorOfThePluginsOwnKindSetsReady) {
  start_keeper("others: true");
  set_spec("maps: [a]");
  cluster.apply_yaml(
      "{apiVersion: v1, kind: Pod, metadata: {name: a}, spec: {containers: [{name: a, image: a}]}}", ns);
  EXPECT_EQ(condition(cluster.wait_for_condition(path("v1", "pods/a"), "Gate"), "Ready"), Json());
  EXPECT_TRUE(
      eventually([&] { return cluster.list(path("v1", "events?fieldSelector=reason=Never")).size(); }, 1U));
  wait_for_reason(bundle, "Reconciled");
  EXPECT_THAT(cluster.get(bundle).dump(), testing::Not(HasSubstr("Never")));
}

TEST_F(Bundles, ABuiltInParentGetsItsConditionInOneWrite) {
  start_keeper("others: true");
  cluster.apply_yaml("{apiVersion: v1, kind: Service, metadata: {name: a}, spec: {clusterIP: None}}", ns);
  cluster.apply_yaml(
      "{apiVersion: v1, kind: Pod, metadata: {name: a}, spec: {containers: [{name: a, image: a}]}}", ns);
  for (const auto& [resource, type] : {std::pair{"services", "Listed"}, {"pods", "Gate"}}) {
    const std::string parent = path("v1", concat(resource, "/a"));
    cluster.wait_for_condition(parent, type);
    reconcile_again(parent, 3);
    EXPECT_EQ(host->writes_to(concat(resource, "/status")), 1) << resource;
  }
}

TEST_F(Bundles, WithoutForceReportAFieldThatAnotherManagerHasTaken) {
  start_keeper();
  set_spec("{maps: [a], polite: true}");
  wait_for_reason(bundle, "Reconciled");
  cluster.patch(path("v1", "configmaps/a"), yaml("data: {name: theirs}"));
  EXPECT_THAT(wait_for_reason(bundle, "ReconcileFailed"),
              testing::AllOf(HasSubstr("ConfigMap a: "), HasSubstr(".data.name")));
  EXPECT_EQ(cluster.get(path("v1", "configmaps/a"))["data"]["name"], "theirs");
}

TEST_F(Bundles, RemoveAKeyThatLeavesASecretsStringData) {
  start_keeper();
  const auto data = [&] { return cluster.get(path("v1", "secrets/b"))["data"]; };
  set_spec("texts: {a: '1', b: '2'}");
  ASSERT_TRUE(eventually(data, yaml("{a: MQ==, b: Mg==}")));
  set_spec("texts: {a: '1'}");
  EXPECT_TRUE(eventually(data, yaml("{a: MQ==}")));
  host->start();
  reconcile_again(bundle);
  EXPECT_EQ(host->writes_to("secrets"), 2);
}

TEST_F(Bundles, CanWaitForAChildBeforeTheyKeepTheNext) {
  start_keeper();
  set_spec("{job: true, maps: [a]}");
  EXPECT_EQ(wait_for_reason(bundle, "ChildNotReady"), "Job b is not ready: it has not completed");
  EXPECT_THAT(maps(), ElementsAre());
  cluster.patch(path("batch/v1", "jobs/b/status"),
                yaml(R"(status: {startTime: '2026-01-01T00:00:00Z', succeeded: 1,
      completionTime: '2026-01-01T00:00:00Z', conditions: [{type: SuccessCriteriaMet, status: 'True'}, {type: Complete, status: 'True'}]})"));
  wait_for_reason(bundle, "Reconciled");
  EXPECT_THAT(maps(), ElementsAre("a"));
}

TEST_F(Bundles, ThatDoNotFitTheirTypeFailAloneAndNameTheField) {
  set_spec("{size: '1e40', maps: [a]}");
  set_spec("maps: [fine]", "other");
  start_keeper();
  EXPECT_EQ(wait_for_reason(bundle, "ReconcileFailed"), "spec.size: must be a quantity");
  EXPECT_TRUE(has_maps({"fine"}));
  EXPECT_EQ(cluster.get(bundle)["metadata"]["finalizers"], Json());
}

TEST_F(Bundles, AParentWithNoSpecIsCheckedUntilItIsBeingDeleted) {
  const std::string map = path("v1", "configmaps/m");
  const Json forbidden = yaml("data: {forbidden: ''}");
  start_keeper("checkMaps: true");
  cluster.apply_yaml("{apiVersion: v1, kind: ConfigMap, metadata: {name: m, finalizers: [example.com/a]}}",
                     ns);
  std::function<void()> change = [&] { cluster.patch(map + "?dryRun=All", forbidden); };
  ASSERT_TRUE(eventually([&] { return change; }, fails(Code::Refused, "data.forbidden: must not be set")));
  cluster.remove(map);
  EXPECT_THAT(cluster.patch(map, forbidden), includes(forbidden));
}

TEST(Operators, CannotOwnTwoVersionsOfAKind) {
  EXPECT_THAT(
      [] {
        const OfflineCluster cluster({.config = {{"plugins", {{"keeper", keeper("twoVersions: true")}}}}});
      },
      testing::ThrowsMessage<Error>(HasSubstr("can own only one version of HorizontalPodAutoscaler")));
}

}  // namespace
}  // namespace davit::test
