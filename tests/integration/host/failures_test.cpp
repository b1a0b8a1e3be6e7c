// Tests how objects that fail, or that are stuck in deletion, show in the status and in Events.

#include "live_fixture.hpp"

#include <davit/text.hpp>

namespace davit::test {
namespace {

using namespace std::chrono_literals;
using testing::ContainsRegex;
using testing::HasSubstr;

class Failures : public LiveTest {
 protected:
  void start_with_events() {
    start(
        R"(plugins: {crashing: {rights: [{apiGroups: [""], resources: [events], verbs: [create, patch]}]}})");
  }
  [[nodiscard]] Finished check() const {
    return run_davit({"status", "--check", "--config", host->config_file()});
  }
  [[nodiscard]] Json events() const {
    return Json::array(cluster.list(concat("/api/v1/namespaces/", ns, "/events")));
  }
  [[nodiscard]] Json failure(std::string_view controller = "crashing") const {
    return status_of("controllers", controller)["failing"].item(0);
  }
};

TEST_F(Failures, AnObjectThatKeepsFailingIsListedFailsTheCheckAndGetsOneWarningEvent) {
  start_with_events();
  trigger("fail");
  ASSERT_TRUE(
      eventually([&] { return failure(); },
                 includes({{"kind", "ConfigMap"}, {"key", ns + "/fail"}, {"error", "told to fail"}})));
  // The backoff may be long by now, so each edit causes another failure.
  int edits = 0;
  const auto events_after_edit = [&] {
    cluster.patch(maps("fail"), {{"data", {{"edit", concat(++edits)}}}});
    return events();
  };
  ASSERT_TRUE(eventually([&] { return failure()["keepsFailing"].as_bool(); }));
  const Json one_event =
      yaml(R"([{type: Warning, reason: ReconcileFailed, count: 1, source: {component: crashing},
      message: "The reconcile keeps failing: told to fail", involvedObject: {kind: ConfigMap, name: fail}}])");
  ASSERT_TRUE(eventually(events_after_edit, includes(one_event)));
  EXPECT_TRUE(consistently(events_after_edit, includes(one_event), 300ms));
  EXPECT_EQ(check().status, 1);
  EXPECT_THAT(check().out, ContainsRegex(concat("FAILING OBJECT.*\nConfigMap ", ns,
                                                "/fail +crashing +[0-9m]{2,}s +[0-9]+ +told to fail\n")));

  cluster.patch(maps("fail"), yaml("data: {do: null}"));
  EXPECT_TRUE(eventually([&] { return check().status; }, 0));
  EXPECT_EQ(failure(), Json());
}

TEST_F(Failures, APluginThatMayNotRecordEventsGetsNone) {
  start();
  trigger("give-up");
  ASSERT_TRUE(eventually([&] { return failure()["keepsFailing"].as_bool(); }));
  // A host writes its remaining Events before it exits.
  ASSERT_EQ(host->stop(), 0);
  EXPECT_EQ(host->writes_to("events"), 0);
}

TEST_F(Failures, APlanRecordsNoEvent) {
  start_with_events();
  ASSERT_EQ(host->stop(), 0);
  trigger("give-up");
  const Finished planned = run_davit({"plan", "--plugin", "crashing", "--config", host->config_file(),
                                      "--kubeconfig", cluster.admin_kubeconfig()});
  EXPECT_EQ(planned.status, 1);
  EXPECT_THAT(planned.out + planned.err, HasSubstr("told to give up"));
  EXPECT_EQ(events(), Json::array());
}

TEST_F(Failures, APluginsOwnWarningOnAnObjectOrItsOwnerIsNotDoubled) {
  start_with_events();
  const Json owner = create_map("owner", yaml("data: {do: warn-and-give-up}"));
  ASSERT_TRUE(eventually([&] { return failure()["key"]; }, ns + "/owner"));
  Json reference = yaml("{apiVersion: v1, kind: ConfigMap, name: owner, controller: true}");
  reference.set("uid", owner["metadata"]["uid"]);
  create_map("owned",
             {{"metadata", {{"ownerReferences", Json::array({reference})}}}, {"data", {{"do", "give-up"}}}});
  create_map("unrelated", yaml("data: {do: give-up}"));
  ASSERT_TRUE(eventually([&] { return status_of("controllers")["failingCount"]; }, Json(3)));
  ASSERT_EQ(host->stop(), 0);
  EXPECT_THAT(events(), includes(yaml(R"([{reason: GivingUp, involvedObject: {name: owner}},
                                          {reason: ReconcileFailed, involvedObject: {name: unrelated}}])")));
}

// The plugin `sandbox` schedules its own retries, and records its own Warning.
TEST_F(Failures, ASandboxWhosePodIsRefusedIsListedAndGetsOnlyItsPluginsEvent) {
  const Json quota = yaml(
      "{metadata: {name: none}, spec: {hard: {pods: '0'}}, status: {hard: {pods: '0'}, used: {pods: '0'}}}");
  const std::string quotas = concat("/api/v1/namespaces/", ns, "/resourcequotas");
  cluster.create(quotas, quota);
  cluster.patch(quotas + "/none/status", quota);
  host.emplace(cluster, scripted_host("plugins: {scripted: null, sandbox: {}}"));
  cluster.wait_for_crd("sandboxes.agents.x-k8s.io");
  cluster.apply_yaml(R"({apiVersion: agents.x-k8s.io/v1beta1, kind: Sandbox, metadata: {name: refused},
                         spec: {podTemplate: {spec: {containers: [{name: main, image: busybox}]}}}})",
                     ns);
  ASSERT_TRUE(eventually([&] { return failure("sandbox")["keepsFailing"].as_bool(); }));
  const Json listed = failure("sandbox");
  EXPECT_THAT(listed, includes({{"kind", "Sandbox"}, {"key", ns + "/refused"}}));
  EXPECT_THAT(std::string(listed["error"].as_string()), HasSubstr("exceeded quota"));

  // A changed spec is retried at once, and that failure is one that would be due an Event.
  cluster.patch(concat("/apis/agents.x-k8s.io/v1beta1/namespaces/", ns, "/sandboxes/refused"),
                yaml("spec: {podTemplate: {spec: {hostname: other}}}"));
  ASSERT_TRUE(eventually([&] { return failure("sandbox")["failures"].as_int(); },
                         testing::Gt(listed["failures"].as_int())));
  ASSERT_EQ(host->stop(), 0);
  EXPECT_THAT(events(), includes(yaml("[{reason: ReconcilerError, count: 1}]")));

  // A host in a later test needs to install this CRD itself.
  const std::string crd = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions/sandboxes.agents.x-k8s.io";
  cluster.remove(crd);
  must(eventually([&] { return cluster.get(crd); }, Json()));
}

TEST_F(Failures, AnObjectThatAFinalizerKeepsIsListedUntilItIsGone) {
  start();
  create_map("kept", yaml("metadata: {finalizers: [example.com/backup]}"));
  cluster.remove(maps("kept"));
  ASSERT_TRUE(eventually([&] { return check().out; },
                         ContainsRegex(concat("STUCK IN DELETION.*\nConfigMap ", ns,
                                              "/kept +crashing +[0-9]+s +example.com/backup\n"))));
  cluster.patch(maps("kept"), yaml("metadata: {finalizers: null}"));
  EXPECT_TRUE(eventually([&] { return status(); }, includes(yaml("{deleting: [], deletingCount: 0}"))));
}

TEST_F(Failures, OnlyTwentyObjectsAreListedAndAllAreCounted) {
  start();
  for (int i = 0; i < 25; ++i) create_map(concat("map-", i), yaml("data: {do: give-up}"));
  ASSERT_TRUE(eventually([&] { return status_of("controllers")["failingCount"]; }, Json(25)));
  EXPECT_EQ(status_of("controllers")["failing"].size(), 20);
  EXPECT_THAT(check().out, HasSubstr("told to give up\nand 5 more\n"));
}

}  // namespace
}  // namespace davit::test
