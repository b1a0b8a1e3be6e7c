// Tests that idle Sandboxes are suspended, resumed and expired. The tests write `davit/last-activity` as the
// router does.

#include "proxied_fixture.hpp"

#include <davit/metadata.hpp>

namespace davit::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using namespace std::chrono_literals;

constexpr std::string_view idle_key = "davit/suspend-after-idle";
constexpr std::string_view expiry_key = "davit/delete-after-suspended";
constexpr std::string_view activity_key = "davit/last-activity";
constexpr std::string_view one_second_idle = "annotations: {davit/suspend-after-idle: 1s}";

class IdleSandboxes : public ProxiedTest {
 protected:
  void record_activity(std::string_view name, Time time = now()) const {
    set_annotations("sandboxes", name, {{activity_key, format_micro_time(time)}});
  }
  [[nodiscard]] Time time_of(std::string_view name, std::string_view key) const {
    return parse_time(annotation(sandbox(name), key));
  }
  [[nodiscard]] testing::AssertionResult falls_asleep(std::string_view name) const {
    return becomes("sandboxes", name, yaml(R"({metadata: {annotations: {davit/suspended-by: idle}},
                                               spec: {operatingMode: Suspended}})"));
  }
  /// Waits until the Sandbox has that operating mode and neither of the annotations of a sleeping one.
  [[nodiscard]] testing::AssertionResult is_unmarked(std::string_view name, std::string_view mode) const {
    return becomes("sandboxes", name,
                   yaml("metadata: {annotations: {davit/suspended-by: null, davit/suspended-at: null}}")
                       .set("spec", {{"operatingMode", mode}}));
  }
  /// Waits until the Sandbox has slept for long enough that its Pod is terminating, and its status says so.
  void wait_until_suspending(std::string_view name) const {
    must(falls_asleep(name));
    must(reports(name, "Suspended=False/PodTerminating"));
    must(eventually([&] { return is_deleting(pod(name)); }));
  }
};

TEST_F(IdleSandboxes, SleepAfterTheirPeriodAndResumeOnActivityWithTheirVolumes) {
  create_ready("a", pvc_template("work"));
  const std::string volume = uid(pvc("work-a"));
  const std::string first_pod = uid(pod("a"));
  const Time used = now() + 1s;
  set_annotations("sandboxes", "a", {{idle_key, "1s"}, {activity_key, format_micro_time(used)}});
  wait_until_suspending("a");
  EXPECT_GE(time_of("a", "davit/suspended-at"), used + 1s);
  EXPECT_LE(time_of("a", "davit/suspended-at"), used + 1s + 2s);
  EXPECT_EQ(host.metric("davit_sandbox_sleeping"), 1);

  // The resume comes while the old Pod is terminating, and the kubelet has given it a final phase.
  set_pod_status("a", "phase: Failed");
  record_activity("a", now() + 1h);
  ASSERT_TRUE(is_unmarked("a", "Running"));
  ASSERT_TRUE(reports("a", "Ready=False/DependenciesNotReady"));
  EXPECT_EQ(summary(sandbox("a"), "Finished"), "no Finished");
  finish_pod("a");
  run_pod("a");
  ASSERT_TRUE(reports("a", ready));
  EXPECT_NE(uid(pod("a")), first_pod);
  EXPECT_EQ(count("POST", "/pods"), 2);
  EXPECT_EQ(uid(pvc("work-a")), volume);
  EXPECT_EQ(host.metric("davit_sandbox_idle_transitions_total", {{"transition", "suspend"}}), 1);
  EXPECT_EQ(host.metric("davit_sandbox_idle_transitions_total", {{"transition", "resume"}}), 1);
}

TEST_F(IdleSandboxes, ActivityThatTheCacheHasNotSeenPreventsSuspensionAndExpiry) {
  create(
      "sleeping", "{operatingMode: Suspended, shutdownPolicy: Delete}",
      Json{{"annotations",
            {{"davit/suspended-by", "idle"}, {"davit/suspended-at", format_time(now())}, {expiry_key, "1h"}}}}
          .dump());
  create_ready("running");
  ASSERT_TRUE(reports("sleeping", "Suspended=True/PodTerminated"));

  // The first write for each Sandbox is overtaken by activity, of which no watch event arrives.
  host.stop();
  set_annotations("sandboxes", "sleeping", {{expiry_key, "1ms"}});
  set_annotations("sandboxes", "running", {{idle_key, "1ms"}, {activity_key, format_time(now())}});
  proxy.hold_watches(true, "sandboxes");
  before_each_request([this](const Received& request) {
    for (const char* name : {"sleeping", "running"}) {
      if (request.method == "PATCH" && request.path.find(concat("/sandboxes/", name)) != std::string::npos)
        record_activity(name, now() + 1h);
    }
  });
  // Each attempt at a suspension begins with a read.
  const auto attempts = [&] {
    return std::pair(count("GET", "/sandboxes/running"), count("PATCH", "/sandboxes/sleeping/status"));
  };
  const auto [suspensions, expiries] = attempts();
  const auto patches_before = count("PATCH", "/sandboxes/running");
  host.start();
  // A second attempt shows that the first has failed.
  ASSERT_TRUE(eventually(attempts, testing::Pair(testing::Gt(suspensions + 1), testing::Gt(expiries + 1))));
  before_each_request([](const Received&) {});
  proxy.hold_watches(false);

  EXPECT_TRUE(is_unmarked("sleeping", "Running"));
  EXPECT_EQ(count("PATCH", "/sandboxes/running"), patches_before + 1);
  EXPECT_EQ(sandbox("running")["metadata"]["generation"].as_int(), 1);
  EXPECT_EQ(count("DELETE", ""), 0);
}

TEST_F(IdleSandboxes, APersonsSuspensionAndResumeAreRespected) {
  const std::vector<std::string> names{"resumed", "resuspended", "edited"};
  for (const std::string& name : names) create(name, "{}", one_second_idle);
  for (const std::string& name : names) run_pod(name);
  create("suspended", "operatingMode: Suspended", one_second_idle);
  for (const std::string& name : names) wait_until_suspending(name);

  host.stop();
  const Time resumed = now();
  edit("resumed", "operatingMode: Running");
  edit("resuspended", "operatingMode: Running");
  edit("resuspended", "operatingMode: Suspended");
  edit("edited", "service: true");
  edit("edited", "service: false");
  for (const char* name : {"suspended", "resuspended", "edited"}) record_activity(name);
  set_annotations("sandboxes", "suspended", {{expiry_key, "1ms"}});
  host.start();

  EXPECT_TRUE(is_unmarked("resumed", "Running"));
  EXPECT_GE(time_of("resumed", activity_key), resumed);
  EXPECT_TRUE(is_unmarked("edited", "Running"));
  EXPECT_TRUE(is_unmarked("resuspended", "Suspended"));
  const auto states = [&] {
    std::vector<std::string> all;
    for (const char* name : {"suspended", "resuspended", "resumed"})
      all.push_back(summary(sandbox(name), "Ready"));
    return all;
  };
  const auto expected = ElementsAre("Ready=False/SandboxSuspended", "Ready=False/SandboxSuspended",
                                    "Ready=False/DependenciesNotReady");
  ASSERT_TRUE(eventually(states, expected));
  EXPECT_TRUE(consistently(states, expected, settling_time));
}

TEST_F(IdleSandboxes, ARestartNeitherBringsASuspensionForwardNorPutsItOff) {
  for (const char* name : {"due", "later"})
    create_ready(name, "{}", "annotations: {davit/suspend-after-idle: 1h}");
  host.stop(SIGKILL);
  const Time used = now();
  set_annotations("sandboxes", "due", {{idle_key, "1s"}, {activity_key, format_micro_time(used - 1h)}});
  set_annotations("sandboxes", "later", {{idle_key, "1s"}, {activity_key, format_micro_time(used + 1s)}});
  host.start();
  ASSERT_TRUE(falls_asleep("due"));
  ASSERT_TRUE(falls_asleep("later"));
  EXPECT_GE(time_of("later", "davit/suspended-at"), used + 2s);
  // The restart did not count as activity.
  EXPECT_EQ(time_of("due", activity_key), used - 1h);
}

TEST_F(IdleSandboxes, AfterAnOutageTheRouterGetsTimeToRecordActivity) {
  create_ready("box", "{}", "annotations: {davit/suspend-after-idle: 1h}");
  const Time back = now() + 4500ms;
  proxy.intercept(
      [back](const Received& request) { return request.path.ends_with("/box") && now() < back; },
      [](Exchange& exchange) { exchange.reply(500, R"({"apiVersion":"v1","kind":"Status","code":500})"); });
  set_annotations("sandboxes", "box", {{idle_key, "1s"}});
  ASSERT_TRUE(falls_asleep("box"));
  EXPECT_GE(time_of("box", "davit/suspended-at"), back + 3s);
}

TEST_F(IdleSandboxes, ExpireUnderTheirOwnOrTheirClaimsPolicy) {
  constexpr std::string_view periods =
      "annotations: {davit/suspend-after-idle: 1ms, davit/delete-after-suspended: 1s}";
  const std::jthread kubelet = run_pods();
  create_template();
  create_pool("warm", 0);
  create("retained", pvc_template("work"), periods);
  create("deleted", "shutdownPolicy: Delete", periods);
  create_claim("retaining", "{}", periods);
  create_claim("deleting", "lifecycle: {shutdownPolicy: Delete}", periods);

  ASSERT_TRUE(reports("retained", "Ready=False/SandboxExpired"));
  EXPECT_GE(now(), time_of("retained", "davit/suspended-at") + 1s);
  EXPECT_TRUE(disappears("sandboxes", "deleted"));
  EXPECT_TRUE(disappears("sandboxclaims", "deleting"));
  ASSERT_TRUE(claim_reports("retaining", "Ready=False/ClaimExpired"));
  ASSERT_TRUE(disappears("sandboxes", "retaining"));

  record_activity("retained");
  host.start();
  const auto outcome = [&] { return std::pair(sandbox("retaining"), summary(sandbox("retained"), "Ready")); };
  EXPECT_TRUE(
      consistently(outcome, std::pair(Json(), std::string("Ready=False/SandboxExpired")), settling_time));

  set_annotations("sandboxes", "retained", {{idle_key, nullptr}, {expiry_key, nullptr}});
  EXPECT_TRUE(reports("retained", ready));
  EXPECT_EQ(count("POST", "/persistentvolumeclaims"), 1);
}

TEST_F(IdleSandboxes, AClaimDoesNotExpireByAPeriodThatItsTemplateHasSinceDropped) {
  const std::jthread kubelet = run_pods();
  create_template();
  set_annotations("sandboxtemplates", "shell", {{idle_key, "1ms"}, {expiry_key, "1h"}});
  create_pool("warm", 0);
  create_claim("a");
  ASSERT_TRUE(falls_asleep("a"));

  // The host's cache keeps the short period.
  host.stop();
  set_annotations("sandboxtemplates", "shell", {{expiry_key, "1s"}});
  proxy.hold_watches(true, "sandboxtemplates");
  before_each_request([this](const Received& request) {
    if (request.method == "PATCH" && request.path.ends_with("/sandboxes/a"))
      set_annotations("sandboxtemplates", "shell", {{expiry_key, nullptr}});
  });
  host.start();
  ASSERT_TRUE(claim_reports("a", "Ready=False/SandboxExpired"));
  before_each_request([](const Received&) {});
  proxy.hold_watches(false);
  EXPECT_TRUE(claim_reports("a", "Ready=False/SandboxSuspended"));
  EXPECT_EQ(count("DELETE", "/sandboxes/a"), 0);
}

TEST_F(IdleSandboxes, InheritTheirPeriodsWhenClaimedAndNeverSleepInAPool) {
  create_template();
  const std::vector<std::string> pooled = fill_pool(2, "updateStrategy: {type: Recreate}");
  set_annotations("sandboxtemplates", "shell", {{idle_key, "1s"}, {expiry_key, "1h"}});
  for (const std::string& name : pooled)
    set_annotations("sandboxes", name, {{idle_key, "1ms"}, {activity_key, "2020-01-01T00:00:00Z"}});

  const Time claimed = now();
  create_claim("a", "{}", "annotations: {davit/suspend-after-idle: 1h, davit/delete-after-suspended: 30m}");
  const std::string name = bound_sandbox("a");
  ASSERT_THAT(pooled, testing::Contains(name));
  wait_until_suspending(name);
  EXPECT_GE(time_of(name, "davit/suspended-at"), claimed + 1s);
  EXPECT_THAT(sandbox(name)["metadata"]["annotations"], includes({{idle_key, "1s"}, {expiry_key, "30m"}}));
  EXPECT_THAT(pod(name)["metadata"]["annotations"].dump(), testing::Not(HasSubstr("davit/")));
  EXPECT_EQ(summary(sandbox(pooled[pooled[0] == name ? 1 : 0]), "Ready"), ready);

  set_annotations("sandboxtemplates", "shell", {{idle_key, nullptr}, {expiry_key, nullptr}});
  set_annotations("sandboxclaims", "a", {{expiry_key, nullptr}});
  EXPECT_TRUE(becomes("sandboxes", name,
                      {{"metadata", {{"annotations", {{idle_key, "1h"}, {expiry_key, nullptr}}}}}}));
}

TEST_F(IdleSandboxes, AMalformedAnnotationIsReportedOnceAndTurnsItsFeatureOff) {
  const std::jthread kubelet = run_pods();
  create_template();
  set_annotations("sandboxtemplates", "shell", {{idle_key, "1ms"}, {"davit/pod-failure-policy", "Always"}});
  create_pool("warm", 0);
  set_annotations("sandboxwarmpools", "warm", {{"davit/rolling-update", "0%"}});
  create_claim("claim", "{}", "annotations: {davit/suspend-after-idle: soon}");
  create("zero", "{}", "annotations: {davit/suspend-after-idle: 0s}");
  create("undated", "{}", "annotations: {davit/suspend-after-idle: 1ms, davit/last-activity: today}");
  create("control", "{}", "annotations: {davit/suspend-after-idle: 1ms}");
  ASSERT_TRUE(falls_asleep("control"));

  const std::map<std::string, std::string_view> malformed{{"shell", "davit/pod-failure-policy"},
                                                          {"warm", "davit/rolling-update"},
                                                          {"claim", idle_key},
                                                          {"zero", idle_key},
                                                          {"undated", activity_key}};
  for (const auto& entry : malformed) {
    EXPECT_TRUE(eventually([&] { return warnings(entry.first, "InvalidAnnotation"); },
                           ElementsAre(HasSubstr(std::string(entry.second)))));
  }
  for (const Json& event : cluster.list(concat(path("events"), "?fieldSelector=reason=InvalidAnnotation")))
    EXPECT_EQ(event["count"].as_int(1), 1);
  for (const char* name : {"claim", "zero", "undated"}) EXPECT_TRUE(reports(name, ready));
  EXPECT_THAT(sandbox("claim")["metadata"]["annotations"],
              includes({{idle_key, nullptr}, {"davit/pod-failure-policy", nullptr}}));
}

}  // namespace
}  // namespace davit::test
