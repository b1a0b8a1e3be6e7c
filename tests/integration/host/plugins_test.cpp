// Tests what plugins can do through the ABI, on the real host.

#include "fixture.hpp"

#include <davit/text.hpp>

namespace davit::test {
namespace {

using testing::Contains;
using testing::Each;
using testing::Field;
using testing::Ge;
using testing::HasSubstr;
using testing::Not;
using testing::Optional;
using testing::UnorderedElementsAre;

using Plugins = HostTest;

TEST_F(Plugins, TheExamplesInCppAndInCLabelAConfigMapThroughOneSharedWatch) {
  create_map("before");
  const Host host(cluster,
                  scripted_host("plugins: {scripted: null, stamp: {config: {label: stamped}}, cstamp: {}}"));
  create_map("after", yaml("data: {k: v}"));
  for (const std::string_view name : {"before", "after"}) {
    EXPECT_TRUE(eventually([&] { return cluster.get(maps(name)); },
                           includes(yaml("metadata: {labels: {stamped: 'true', seen-in-c: 'true'}}"))));
  }
  EXPECT_THAT(cluster.get(maps("after"))["metadata"]["managedFields"].items(),
              testing::IsSupersetOf({includes({{"manager", "stamp"}}), includes({{"manager", "cstamp"}})}));
  EXPECT_TRUE(eventually([&] { return host.requests(); }, Contains(Field(&Audited::verb, "patch")).Times(4)));
  EXPECT_THAT(host.requests(), Contains(Field(&Audited::verb, "watch")).Times(1));
}

TEST_F(Plugins, AnExceptionFailsOnlyItsReconcile) {
  const Host host(cluster, scripted_host());
  for (const std::string_view action : {"throw", "throw-int", "give-up"}) trigger(action);
  EXPECT_TRUE(logs(host, concat("reconcile failed controller=scripted key=", ns, "/throw error=\"a bug\"")));
  EXPECT_TRUE(logs(host, "exception of unknown type"));
  EXPECT_TRUE(eventually([&] { return host.metric("scripted_actions_total", {{"action", "throw"}}); },
                         Optional(Ge(5))));
  EXPECT_THAT(host.metric("controller_runtime_reconcile_panics_total"), Optional(Ge(4)));

  trigger("nothing");
  EXPECT_TRUE(logs(host, "did nothing"));
  EXPECT_EQ(host.metric("scripted_actions_total", {{"action", "give-up"}}), 1);
  EXPECT_EQ(host.fetch("/healthz").status, 200);
}

TEST_F(Plugins, AnUndeclaredRequestIsNotSentAndNamesTheMissingRule) {
  const Host host(cluster, scripted_host());
  trigger("overstep");
  EXPECT_TRUE(logs(host, "resources: [secrets], verbs: [get]"));
  EXPECT_THAT(host.requests(), Each(Field(&Audited::resource, Not("secrets"))));
}

TEST_F(Plugins, RbacRulesInTheConfigAllowMoreAndLiveReadsTellEachFailureApart) {
  const Host host(cluster, scripted_host(R"(plugins: {scripted: {rights: [
    {apiGroups: [""], resources: [secrets], verbs: [get]}]}})"));
  trigger("overstep");
  trigger("read");
  EXPECT_TRUE(logs(host, "did overstep"));
  EXPECT_TRUE(logs(host, "saw=\"1, 1, absent, 3 AlreadyExists, 8 , [[true]]\""));
}

TEST_F(Plugins, ApplyUpdateAndJsonPatchReachTheServer) {
  const Host host(cluster, scripted_host());
  trigger("write");
  EXPECT_TRUE(logs(host, "saw=\"3 keys, 3 Conflict\""));
  EXPECT_THAT(cluster.get(maps("written"))["metadata"]["managedFields"].items(),
              Contains(includes(yaml("{manager: scripted, operation: Apply}"))));
}

TEST_F(Plugins, AWaveOfWritesIsInEveryIndexAsSoonAsItReturns) {
  const Host host(cluster, scripted_host());
  trigger("wave");
  EXPECT_TRUE(logs(host, "did wave"));
  EXPECT_THAT(host.log(), HasSubstr("saw=\"40 owned, 40 red\""));
  EXPECT_EQ(cluster.list(maps()).size(), 41U);
}

TEST_F(Plugins, TwoControllersRacingEachAddTheirFinalizerExactlyOnce) {
  const Host host(cluster, scripted_host("plugins: {scripted: {config: {with: rivals}}}"));
  create_map("contested");
  EXPECT_TRUE(
      eventually([&] { return cluster.get(maps("contested"))["metadata"]["finalizers"].size(); }, 2U));
  EXPECT_THAT(cluster.get(maps("contested"))["metadata"]["finalizers"].items(),
              UnorderedElementsAre(Json("test.example/left"), Json("test.example/right")));
  EXPECT_TRUE(
      eventually([&] { return host.metric("controller_runtime_reconcile_total", {{"result", "requeue"}}); },
                 Optional(Ge(1))));
  EXPECT_THAT(host.log(), Not(HasSubstr("reconcile failed")));

  cluster.remove(maps("contested"));
  EXPECT_TRUE(eventually([&] { return cluster.get(maps("contested")); }, Json()));
}

TEST_F(Plugins, AChangeOfOwnerEnqueuesBothAndLeavingTheSelectorEnqueuesTheLast) {
  const auto owned_by = [](std::string_view name, std::string_view api_version = "apps/v1") {
    const Json owner{{"apiVersion", api_version},
                     {"kind", "Deployment"},
                     {"name", name},
                     {"uid", name},
                     {"controller", true}};
    return Json{{"metadata", {{"labels", {{"child", ""}}}, {"ownerReferences", Json::array({owner})}}}};
  };
  const Host host(cluster, scripted_host("plugins: {scripted: {config: {with: listeners}}}"));
  const auto wakes = [&](std::string_view name, std::size_t times) {
    const std::string line = concat("owner woke plugin=scripted controller=owners key=", ns, "/", name);
    return eventually([&] { return host.log(); },
                      testing::ResultOf([](const std::string& log) { return split(log, '\n'); },
                                        Contains(testing::EndsWith(line)).Times(times)));
  };
  create_map("foreign", owned_by("other", "other.example/v1"));
  create_map("child", owned_by("first"));
  ASSERT_TRUE(wakes("first", 1));
  cluster.patch(maps("child"), owned_by("second", "apps/v1beta2"));
  ASSERT_TRUE(wakes("first", 2));
  ASSERT_TRUE(wakes("second", 1));
  cluster.patch(maps("child"), yaml("metadata: {labels: null}"));
  EXPECT_TRUE(wakes("second", 2));
  EXPECT_TRUE(wakes("other", 0));
}

TEST_F(Plugins, AFilterHidesOnlyUpdatesAndAMapperThatThrowsStopsNoOther) {
  const Host host(cluster, scripted_host("plugins: {scripted: {config: {with: listeners}}}"));
  create_map("a", yaml("{metadata: {labels: {mute: ''}}, data: {wake: created}}"));
  ASSERT_TRUE(logs(host, "key=created#part"));
  cluster.patch(maps("a"), yaml("data: {wake: hidden}"));
  cluster.patch(maps("a"), yaml("data: {wake: deleted}"));
  create_map("b", yaml("data: {wake: throw}"));
  cluster.remove(maps("a"));
  EXPECT_TRUE(logs(host, "key=deleted#part"));
  EXPECT_THAT(host.log(), HasSubstr("a bug in a mapper"));
  EXPECT_THAT(host.log(), Not(HasSubstr("key=hidden")));
}

TEST_F(Plugins, AControllerWaitsForItsCrdWhileTheOthersRun) {
  const Host host(cluster, scripted_host("plugins: {scripted: {config: {with: listeners}}}"));
  trigger("nothing");
  EXPECT_TRUE(logs(host, "did nothing"));
  EXPECT_TRUE(logs(host, "does not serve watch=\"Widget (test.example/v1)"));
  EXPECT_THAT(host.log(), Not(HasSubstr("controller started controller=widgets")));
  EXPECT_EQ(host.fetch("/readyz").status, 200);

  cluster.apply(crd("Widget", "widgets"));
  cluster.apply(yaml("{apiVersion: test.example/v1, kind: Widget, metadata: {name: late}}"), ns);
  EXPECT_TRUE(logs(host, concat("controller=widgets key=", ns, "/late")));
  EXPECT_TRUE(delete_crd("widgets"));
}

TEST_F(Plugins, AnEventNamesItsObjectAndController) {
  const Host host(cluster, scripted_host());
  trigger("event");
  const Json expected{{"type", "Warning"},
                      {"reason", "Told"},
                      {"source", {{"component", "scripted"}}},
                      {"involvedObject", {{"uid", cluster.get(maps("event"))["metadata"]["uid"]}}}};
  EXPECT_TRUE(eventually([&] { return cluster.list(concat("/api/v1/namespaces/", ns, "/events")); },
                         testing::ElementsAre(includes(expected))));
}

}  // namespace
}  // namespace davit::test
