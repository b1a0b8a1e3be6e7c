// Tests a Sandbox's lifecycle: the loss of its Pod, suspension, completion and expiry.

#include "integration/sandbox/fixture.hpp"

#include <davit/time.hpp>

namespace davit::test {
namespace {

using namespace std::chrono_literals;
using testing::IsEmpty;
using testing::SizeIs;

using Lifecycle = SandboxTest;
using Suspension = SandboxTest;
using Expiry = SandboxTest;

bool is_terminating(const Json& object) {
  return object["metadata"].contains("deletionTimestamp");
}

TEST_F(Lifecycle, ADeletedPodIsReplacedWithoutLookingSuspended) {
  const Json before = create_ready("a");
  const std::string first = uid(pod("a"));
  cluster.remove(path("pods", "a"));
  ASSERT_TRUE(reports("a", "Ready=False/DependenciesNotReady"));
  // Transition times are in whole seconds. Wait for the next second, so that a change of Suspended would show
  // in its time.
  const Json since = condition(before, "Suspended")["lastTransitionTime"];
  ASSERT_TRUE(eventually([&] { return format_time(now()) != since.as_string(); }));

  finish_pod("a");
  run_pod("a", "192.0.2.2");
  ASSERT_TRUE(reports("a", "Ready=True/DependenciesReady"));
  EXPECT_NE(uid(pod("a")), first);
  EXPECT_EQ(sandbox("a")["status"]["podIPs"], yaml("[192.0.2.2]"));
  EXPECT_EQ(condition(sandbox("a"), "Suspended"), condition(before, "Suspended"));
  EXPECT_NE(condition(sandbox("a"), "Ready")["lastTransitionTime"],
            condition(before, "Ready")["lastTransitionTime"]);
}

TEST_F(Lifecycle, AFinishedPodIsReportedAndKept) {
  for (const std::string_view phase : {"Succeeded", "Failed"}) {
    const std::string name = lower_case(phase);
    create_ready(name, "podTemplate: {spec: {restartPolicy: Never}}");
    set_pod_status(name, concat("{phase: ", phase, ", conditions: [{type: Ready, status: 'False'}]}"));
    EXPECT_TRUE(reports(name, concat("Finished=True/Pod", phase)));
    EXPECT_TRUE(reports(name, concat("Ready=False/Pod", phase)));
  }
  EXPECT_TRUE(makes_no_writes());
  EXPECT_THAT(writes("create pods"), SizeIs(2));
  EXPECT_THAT(writes("delete pods"), IsEmpty());

  finish_pod("failed");
  ASSERT_TRUE(reports("failed", "Ready=False/DependenciesNotReady"));
  EXPECT_EQ(summary(sandbox("failed"), "Finished"), "no Finished");
}

TEST_F(Lifecycle, ThePodScheduledConditionIsCopied) {
  DAVIT_REQUIRE(cluster.start_scheduler(), "kube-scheduler is not installed");
  create("a", "podTemplate: {spec: {schedulerName: default-scheduler}}");
  ASSERT_TRUE(reports("a", "PodScheduled=False/Unschedulable"));
  const Json message = condition(pod("a"), "PodScheduled")["message"];
  EXPECT_THAT(message.as_string(), testing::HasSubstr("nodes"));
  EXPECT_EQ(condition(sandbox("a"), "PodScheduled")["message"], message);
}

TEST_F(Lifecycle, ARejectedPodIsReportedAndRetriedWhenTheSpecChanges) {
  create("a", "podTemplate: {spec: {containers: [{name: Not_Valid, image: i}]}}");
  ASSERT_TRUE(reports("a", "Ready=False/ReconcilerError"));
  EXPECT_THAT(condition(sandbox("a"), "Ready")["message"].as_string(), testing::HasSubstr("Not_Valid"));
  edit("a", "podTemplate: {spec: {containers: [{name: valid, image: i}]}}");
  EXPECT_TRUE(reports("a", "Ready=False/DependenciesNotReady", 20s));
}

TEST_F(Suspension, DeletesOnlyThePodAndResumesOnTheSamePvc) {
  create_ready("hello", concat("{service: true, ", pvc_template("data"), "}"));
  const std::string service_before = version(service("hello"));
  const std::string pvc_before = version(pvc("data-hello"));

  edit("hello", "operatingMode: Suspended");
  ASSERT_TRUE(reports("hello", "Suspended=False/PodTerminating"));
  EXPECT_EQ(summary(sandbox("hello"), "Ready"), "Ready=False/SandboxSuspended");
  EXPECT_TRUE(becomes("pods", "hello", yaml("metadata: {deletionGracePeriodSeconds: 30}")));

  finish_pod("hello");
  ASSERT_TRUE(reports("hello", "Suspended=True/PodTerminated"));
  EXPECT_EQ(summary(sandbox("hello"), "PodScheduled"), "no PodScheduled");
  EXPECT_THAT(sandbox("hello")["status"], includes(yaml(R"(
      {podIPs: null, nodeName: null, service: hello, selector: agents.x-k8s.io/sandbox-name-hash=4f9f2cab})")));
  EXPECT_TRUE(
      eventually([&] { return sandbox("hello")["metadata"]["annotations"][pod_name_annotation]; }, Json()));

  edit("hello", "operatingMode: Running");
  run_pod("hello");
  ASSERT_TRUE(reports("hello", "Ready=True/DependenciesReady"));
  EXPECT_EQ(summary(sandbox("hello"), "Suspended"), "Suspended=False/NotSuspended");
  EXPECT_EQ(pod("hello")["spec"]["volumes"],
            yaml("[{name: data, persistentVolumeClaim: {claimName: data-hello}}]"));
  EXPECT_EQ(version(service("hello")), service_before);
  EXPECT_EQ(version(pvc("data-hello")), pvc_before);
  EXPECT_THAT(writes("delete pods"), SizeIs(1));
}

TEST_F(Suspension, AQuickResumeWaitsForANewPod) {
  create_ready("a");
  const std::string first = uid(pod("a"));
  edit("a", "operatingMode: Suspended");
  ASSERT_TRUE(eventually([&] { return is_terminating(pod("a")); }));

  edit("a", "operatingMode: Running");
  ASSERT_TRUE(reports("a", "Ready=False/DependenciesNotReady"));
  ASSERT_EQ(condition(pod("a"), "Ready")["status"], "True");
  EXPECT_TRUE(
      consistently([&] { return condition(sandbox("a"), "Ready")["status"]; }, Json("False"), settling_time));

  finish_pod("a");
  EXPECT_NE(uid(await("pods", "a")), first);
  EXPECT_EQ(condition(sandbox("a"), "Ready")["status"], "False");
  run_pod("a");
  EXPECT_TRUE(reports("a", "Ready=True/DependenciesReady"));
}

TEST_F(Expiry, ComesOnTimeRetainsThePvcAndCanBeUndone) {
  create_ready("a", concat("{service: true, shutdownPolicy: Retain, ", pvc_template("data"), "}"));
  create("suspended", "operatingMode: Suspended");
  const std::string pvc_before = version(pvc("data-a"));
  const Time due = std::chrono::floor<std::chrono::seconds>(now() + 5s);
  for (const char* name : {"a", "suspended"}) edit(name, concat("shutdownTime: '", format_time(due), "'"));

  ASSERT_TRUE(reports("a", "Ready=False/SandboxExpired"));
  const Time expired = parse_time(condition(sandbox("a"), "Ready")["lastTransitionTime"].as_string());
  EXPECT_GE(expired, due);
  EXPECT_LE(expired, due + 2s);
  EXPECT_TRUE(reports("suspended", "Ready=False/SandboxExpired"));
  ASSERT_TRUE(disappears("services", "a"));
  ASSERT_TRUE(eventually([&] { return is_terminating(pod("a")); }));
  finish_pod("a");

  ASSERT_TRUE(eventually([&] { return sandbox("a")["status"].members().size(); }, 1U));
  EXPECT_EQ(summary(sandbox("a"), "PodScheduled"), "no PodScheduled");
  EXPECT_EQ(summary(sandbox("a"), "Suspended"), "Suspended=False/NotSuspended");
  EXPECT_TRUE(makes_no_writes());
  EXPECT_EQ(version(pvc("data-a")), pvc_before);

  std::vector<Audited> on_expiry = writes();
  std::erase_if(on_expiry, [&](const Audited& write) { return write.received < due || write.name != "a"; });
  ASSERT_THAT(on_expiry, testing::Not(IsEmpty()));
  EXPECT_EQ(on_expiry.front().resource, "sandboxes/status")
      << "the status must be written before any deletion";

  edit("a", "shutdownTime: '9999-01-01T00:00:00Z'");
  run_pod("a");
  EXPECT_TRUE(reports("a", "Ready=True/DependenciesReady"));
  EXPECT_EQ(sandbox("a")["status"]["service"], "a");
}

TEST_F(Expiry, KeepsTheOutcomeOfAFinishedPod) {
  create_ready("a", "podTemplate: {spec: {restartPolicy: Never}}");
  set_pod_status("a", "phase: Succeeded");
  ASSERT_TRUE(reports("a", "Finished=True/PodSucceeded"));
  edit("a", long_past);
  ASSERT_TRUE(reports("a", "Ready=False/SandboxExpired"));
  ASSERT_TRUE(disappears("pods", "a"));
  EXPECT_TRUE(consistently([&] { return summary(sandbox("a"), "Finished"); }, "Finished=True/PodSucceeded",
                           settling_time));
}

TEST_F(Expiry, InThePastDeletesTheSandboxBeforeAnyPodIsMade) {
  create("a", concat("{shutdownPolicy: Delete, service: true, ", long_past, "}"));
  ASSERT_TRUE(disappears("sandboxes", "a"));
  EXPECT_TRUE(makes_no_writes());
  EXPECT_THAT(writes("create pods"), IsEmpty());
  EXPECT_THAT(writes("create services"), IsEmpty());
}

}  // namespace
}  // namespace davit::test
