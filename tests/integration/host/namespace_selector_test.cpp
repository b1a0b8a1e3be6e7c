// Tests a host whose namespaces join and leave by `cluster.namespaceSelector`.

#include "fixture.hpp"
#include "support/faulty_http_proxy.hpp"

#include <davit/text.hpp>

#include <algorithm>
#include <atomic>

namespace davit::test {
namespace {

class SelectedNamespaces : public HostTest {
 protected:
  [[nodiscard]] HostOptions selecting(std::string_view changes = "{}") const {
    HostOptions options = scripted_host(changes);
    options.config.set("cluster", {{"namespaceSelector", "host=" + ns}});
    return options;
  }

  void label(const std::string& name, const Json& value) {
    cluster.patch("/api/v1/namespaces/" + name, {{"metadata", {{"labels", {{"host", value}}}}}});
  }
  void select(const std::string& name) { label(name, ns); }
  void deselect(const std::string& name) { label(name, nullptr); }

  void trigger_in_tenant(std::string_view action, Json data = Json::object()) {
    cluster.create(in_tenant("configmaps"),
                   {{"metadata", {{"name", action}}}, {"data", data.set("do", action)}});
  }
  [[nodiscard]] std::string in_tenant(std::string_view path) const {
    return concat("/api/v1/namespaces/", tenant, "/", path);
  }

  [[nodiscard]] bool caches_tenant(const Host& host) const {
    const Json status = Json::parse(host.fetch("/status").body);
    return std::ranges::any_of(status["caches"].items(), [&](const Json& cache) {
      return cache["watch"].as_string().ends_with("in namespace " + tenant);
    });
  }

  const std::string tenant = cluster.fresh_namespace();
};

TEST_F(SelectedNamespaces, OneThatLeavesKeepsItsCacheUntilItsReconcilesEndAndIsNotWrittenTo) {
  Scratch scratch;
  select(ns);
  select(tenant);
  const Host host(cluster, selecting());
  trigger_in_tenant("linger", {{"until", scratch.path("go")}});
  ASSERT_TRUE(logs(host, "lingering"));

  deselect(tenant);
  ASSERT_TRUE(logs(host, "cancelled"));
  trigger_in_tenant("event");
  create_map("write-elsewhere", {{"data", {{"do", "write-elsewhere"}, {"namespace", tenant}}}});
  EXPECT_TRUE(logs(host, "3 Forbidden"));
  EXPECT_TRUE(cluster.get(in_tenant("configmaps/from-elsewhere")).is_null());
  EXPECT_TRUE(
      eventually([&] { return host.fetch(concat("/why?kind=cm&name=event&namespace=", tenant)).body; },
                 testing::HasSubstr("is not selected")));

  scratch.write("go", "");
  EXPECT_TRUE(logs(host, "2 cached"));
  EXPECT_TRUE(eventually([&] { return caches_tenant(host); }, false));
  EXPECT_THAT(host.log(), testing::Not(testing::HasSubstr("did event")));

  select(tenant);
  EXPECT_TRUE(logs(host, "did event"));
}

TEST_F(SelectedNamespaces, OneWhoseListHangsHoldsUpNoOtherAndJoinsWhenItHasListed) {
  std::atomic<bool> hangs = true;
  FaultyHttpProxy proxy(cluster);
  proxy.intercept([&](const Received& request) { return hangs && request.path == in_tenant("configmaps"); },
                  [&](Exchange& exchange) {
                    while (hangs && !exchange.closed(std::chrono::milliseconds(5))) {
                    }
                  });
  HostOptions options = selecting();
  options.cluster = {{"server", proxy.url()}};
  select(ns);
  const Host host(cluster, options);
  trigger("read");
  ASSERT_TRUE(logs(host, "did read"));

  trigger_in_tenant("event");
  select(tenant);
  ASSERT_TRUE(eventually([&] { return caches_tenant(host); }));
  // This action reads the cache across namespaces, by owner and by index.
  trigger("wave");
  EXPECT_TRUE(logs(host, "40 owned, 40 red"));
  hangs = false;
  EXPECT_TRUE(logs(host, "did event"));
}

TEST_F(SelectedNamespaces, OneJoinsWhileACrdIsMissingAndItsObjectsAreReconciledOnceThatIsServed) {
  select(ns);
  const Host host(cluster, selecting("plugins: {scripted: {config: {with: listeners}}}"));
  ASSERT_TRUE(logs(host, "does not serve watch=\"Widget"));
  trigger_in_tenant("event");
  select(tenant);
  EXPECT_TRUE(logs(host, "did event"));

  cluster.apply(crd("Widget", "widgets"));
  cluster.apply(yaml("{apiVersion: test.example/v1, kind: Widget, metadata: {name: late}}"), tenant);
  EXPECT_TRUE(logs(host, concat("controller=widgets key=", tenant, "/late")));
  EXPECT_TRUE(delete_crd("widgets"));
}

TEST_F(SelectedNamespaces, TheSeriesOfOneThatLeavesGoAndOthersStay) {
  select(ns);
  select(tenant);
  create_map("a");
  trigger_in_tenant("a");
  const Host host(cluster,
                  selecting("plugins: {scripted: null, careless: {config: {mistake: count-by-namespace}}}"));
  const auto series_of = [&](const std::string& name) {
    return host.metric("careless_seen_total", {{"namespace", name}});
  };
  ASSERT_TRUE(eventually([&] { return series_of(tenant) && series_of(ns); }));
  deselect(tenant);
  EXPECT_TRUE(eventually([&] { return series_of(tenant); }, std::nullopt));
  EXPECT_EQ(series_of(ns), 1);
}

TEST_F(SelectedNamespaces, SandboxesAreServedFromAJoinToALeaveAndKeepTheirPodsUntilARejoin) {
  const Host host(cluster, selecting("plugins: {scripted: null, sandbox: {}}"));
  cluster.wait_for_crd("sandboxes.agents.x-k8s.io");
  const auto create_sandbox = [&](std::string_view name) {
    cluster.apply(yaml(concat("{apiVersion: agents.x-k8s.io/v1beta1, kind: Sandbox, metadata: {name: ", name,
                              "}, spec: {podTemplate: {spec: {containers: [{name: c, image: i}]}}}}")),
                  tenant);
  };
  const auto pods = [&] { return cluster.list(in_tenant("pods")).size(); };
  cluster.apply(yaml("{apiVersion: v1, kind: ServiceAccount, metadata: {name: default}}"), tenant);
  create_sandbox("first");
  EXPECT_FALSE(caches_tenant(host));

  select(tenant);
  ASSERT_TRUE(eventually(pods, 1U));
  const Json uid = cluster.get(in_tenant("pods/first"))["metadata"]["uid"];

  deselect(tenant);
  ASSERT_TRUE(eventually([&] { return caches_tenant(host); }, false));
  create_sandbox("second");
  EXPECT_TRUE(consistently(pods, 1U, std::chrono::milliseconds(200)));

  select(tenant);
  EXPECT_TRUE(eventually(pods, 2U));
  EXPECT_EQ(cluster.get(in_tenant("pods/first"))["metadata"]["uid"], uid);
  for (const Audited& request : host.requests()) EXPECT_NE(request.verb, "delete") << request;
}

TEST_F(SelectedNamespaces, ANewLeaderServesThoseThatAreSelectedAtTheFailover) {
  const HostOptions options = selecting("leaderElection: {retryPeriod: 200ms}");
  select(ns);
  Host leader(cluster, options);
  trigger("read");
  ASSERT_TRUE(logs(leader, "did read"));
  const Host standby(cluster, options);
  ASSERT_TRUE(eventually([&] { return standby.metric("workqueue_depth", {{"controller", "scripted"}}); }, 1));

  trigger_in_tenant("event");
  deselect(ns);
  select(tenant);
  leader.stop();
  EXPECT_TRUE(logs(standby, "did event"));
  EXPECT_THAT(standby.log(), testing::Not(testing::HasSubstr("did read")));
}

TEST_F(SelectedNamespaces, OneJoinsAndLeavesEveryClusterPluginWithThePrintedRbacRules) {
  const Host host(cluster, selecting("plugins: {scripted: null, sandbox: {config: {extensions: true}}, "
                                     "pvcscaling: {}, sidecar: {}, operator: {}}"));
  for (const std::string_view last : {"sandboxclaim", "PVCScaling", "atomix-typed", "movie-history"})
    ASSERT_TRUE(logs(host, concat("controller started controller=", last)));
  const auto expect_of_each_plugin = [&](std::string_view event) {
    for (const std::string_view plugin : {"sandbox", "pvcscaling", "sidecar", "operator"})
      EXPECT_TRUE(logs(host, concat("a namespace has ", event, " plugin=", plugin, " namespace=", tenant)));
  };
  select(tenant);
  expect_of_each_plugin("joined");
  deselect(tenant);
  expect_of_each_plugin("left");
  EXPECT_TRUE(eventually([&] { return caches_tenant(host); }, false));
  for (const Audited& request : host.requests()) EXPECT_NE(request.code, 403) << request;
}

TEST_F(SelectedNamespaces, WebhooksAreCalledOnlyForThem) {
  HostOptions options = selecting("plugins: {scripted: null, admitting: {}}");
  options.config.set("admission", admission_on(free_port()));
  const Host host(cluster, options);
  const auto annotation = [&] {
    const Json map{{"metadata", {{"name", "imagined"}}}, {"data", {{"do", "annotate"}}}};
    return Json(cluster.create(in_tenant("configmaps?dryRun=All"), map)["metadata"]["annotations"]["a/b"]);
  };
  select(tenant);
  EXPECT_TRUE(eventually(annotation, "set"));
  deselect(tenant);
  EXPECT_TRUE(eventually(annotation, Json()));
}

}  // namespace
}  // namespace davit::test
