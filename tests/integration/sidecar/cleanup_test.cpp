// Tests when Agents and Proxies are deleted, and the calls that clean up after them.

#include "atomix_fixture.hpp"
#include "support/faulty_http_proxy.hpp"

namespace davit::test {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::IsEmpty;
using testing::SizeIs;

TEST_F(Atomix, APrimitiveThatIsDeselectedOrDeletedIsTakenDownFirst) {
  prepare();
  add("StorageProfile", "shop", "spec: {drivers: [], selector: {matchLabels: {team: shop}}}");
  run_until_ready("storage.atomix.io/profile: shop");
  sidecars.intercept([](const FakeAtomix::Call&) { return not_found; });
  cluster.patch(path("maps", "carts"), yaml("metadata: {labels: {team: other}}"));
  ASSERT_TRUE(settles(0));
  EXPECT_THAT(sidecars.methods(), ElementsAre("UnregisterPrimitive", "DestroyProxy"));
  EXPECT_THAT(list("agents"), SizeIs(1));

  sidecars.intercept({});
  add("Primitive", "own", "{metadata: {labels: {team: shop}}, spec: {type: Map, store: {name: db}}}");
  ASSERT_TRUE(settles());
  cluster.remove(path("storageprofiles", "shop"));
  ASSERT_TRUE(raises("ProfileNotFound"));
  EXPECT_THAT(list("proxies"), SizeIs(1));

  sidecars.intercept([](const FakeAtomix::Call&) { return unavailable; });
  cluster.remove(path("primitives", "own"));
  ASSERT_TRUE(raises("UnregisteringPrimitiveFailed"));
  EXPECT_THAT(cluster.get(path("primitives", "own")), includes(yaml("metadata: {finalizers: [proxy]}")));
  sidecars.intercept({});
  ASSERT_TRUE(disappears(path("primitives", "own")));
  EXPECT_EQ(sidecars.methods().back(), "DestroyProxy");
  EXPECT_THAT(list("proxies"), IsEmpty());
}

TEST_F(Atomix, AStoreInAnotherNamespaceOutlivesItsAgents) {
  prepare(other_ns);
  run_until_ready();
  sidecars.intercept(
      [](const FakeAtomix::Call& call) { return call.method == "StopAgent" ? unavailable : 0; });
  cluster.remove(path("stores", "db", other_ns));
  ASSERT_TRUE(raises("StoppingAgentFailed"));
  EXPECT_THAT(cluster.get(path("stores", "db", other_ns)), includes(yaml("metadata: {finalizers: [agent]}")));

  sidecars.intercept({});
  ASSERT_TRUE(disappears(path("stores", "db", other_ns)));
  EXPECT_THAT(list("agents"), IsEmpty());
  const auto calls = sidecars.calls();
  EXPECT_THAT((std::array{calls.at(0).method, calls.at(1).method}),
              ElementsAre("UnregisterPrimitive", "DestroyProxy"));
  EXPECT_EQ(calls.back().request, yaml(concat("agent_id: {namespace: ", other_ns, ", name: db}")));
}

TEST_F(Atomix, APodThatEndsTakesItsChildrenWithNoCallAndANewPodOfItsNameGetsNewOnes) {
  prepare();
  run_until_ready();
  const Json first = list("agents").at(0)["metadata"]["uid"];
  host->stop();
  cluster.remove(path("pods", "app"));
  host->start();
  ASSERT_TRUE(eventually(
      [&] { return admitted(pod("broker.atomix.io/inject: 'true'"))["spec"].contains("readinessGates"); }));
  sidecars.forget();
  run("app", ip);
  ASSERT_TRUE(receives({"StartAgent", "CreateProxy", "RegisterPrimitive"}));
  ASSERT_TRUE(settles());
  EXPECT_NE(list("agents").at(0)["metadata"]["uid"], first);

  sidecars.clear();
  cluster.patch(path("pods", "app") + "/status", yaml("status: {phase: Succeeded}"));
  EXPECT_TRUE(eventually([&] { return list("agents").size() + list("proxies").size(); }, 0));
  EXPECT_THAT(sidecars.methods(), IsEmpty());
}

TEST_F(Atomix, AnAgentAndAProxyStayWhileThePodsWatchIsLate) {
  prepare();
  run_until_ready();
  Json agent = list("agents").at(0);
  Json proxy = list("proxies").at(0);
  host->stop();

  FaultyHttpProxy faulty_proxy(cluster);
  faulty_proxy.swallow([](const Received& request) {
    return request.path.ends_with("/pods") && request.parameter("watch") == "true";
  });
  const Host late(cluster,
                  {.config = yaml(concat("{leaderElection: {enabled: false}, cluster: {namespaces: [", ns,
                                         "]}, plugins: {sidecar: {}}}")),
                   .cluster = {{"server", faulty_proxy.url()}}});
  const auto reconciles = [&](const char* controller) {
    return late.metric("controller_runtime_reconcile_total", {{"controller", controller}}).value_or(0);
  };
  ASSERT_TRUE(eventually([&] { return reconciles("atomix-agent") > 0 && reconciles("atomix-proxy") > 0; }));

  const Json unseen = cluster.create(path("pods"), pod("null", "metadata: {name: unseen}"));
  for (const auto& [resource, child] : {std::pair{"agents", &agent}, std::pair{"proxies", &proxy}}) {
    child->edit("spec").edit("pod").set("name", "unseen").set("uid", unseen["metadata"]["uid"]);
    cluster.create(path(resource), child->set("metadata", {{"name", "unseen"}}));
  }
  const auto confirmations = [&] {
    return std::ranges::count_if(faulty_proxy.requests(),
                                 [](const Received& one) { return one.path.ends_with("/pods/unseen"); });
  };
  ASSERT_TRUE(eventually(confirmations, testing::Ge(2)));
  EXPECT_TRUE(consistently(
      [&] { return std::ranges::count(faulty_proxy.requests(), "DELETE", &Received::method); }, 0, 300ms));
}

TEST_F(Atomix, AnAgentCannotReachIntoAnotherNamespace) {
  prepare();
  run_until_ready();
  Json forged = list("agents").at(0);
  forged.set("metadata", {{"name", "forged"}});
  cluster.create(path("agents", {}, other_ns), forged);
  EXPECT_TRUE(disappears(path("agents", "forged", other_ns)));
  EXPECT_THAT(sidecars.methods(), IsEmpty());
}

}  // namespace
}  // namespace davit::test
