// A Sandbox over time: losing its Pod, suspension, finishing and expiry, and what all that costs.

#include "integration/sandbox/fixture.hpp"

#include <davit/time.hpp>

namespace davit::test {
namespace {

using namespace std::chrono_literals;
using testing::Each;
using testing::Field;
using testing::IsEmpty;
using testing::Lt;
using testing::SizeIs;

using Lifecycle = SandboxTest;
using Suspension = SandboxTest;
using Expiry = SandboxTest;
using Writes = SandboxTest;
using Metrics = SandboxTest;

constexpr std::string_view long_past = "shutdownTime: '2020-01-01T00:00:00Z'";

bool is_terminating(const Json& object) {
  return object["metadata"].contains("deletionTimestamp");
}

TEST_F(Lifecycle, ADeletedPodIsReplacedWithoutLookingSuspended) {
  const Json before = create_ready("a");
  const std::string first = uid(pod("a"));
  cluster.remove(path("pods", "a"));
  ASSERT_TRUE(reports("a", "Ready=False/DependenciesNotReady"));
  // Times are in whole seconds, so a later change of Suspended could not hide within this one.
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

TEST_F(Writes, ThreeMakeASandboxReady) {
  const Time start = now();
  create_ready("a");
  // A Pod that takes over a second may be reported as awaited first.
  const std::size_t budget = now() - start < 1s ? 3 : 4;
  EXPECT_TRUE(makes_no_writes());
  EXPECT_THAT(writes(), SizeIs(testing::Le(budget)));
  EXPECT_THAT(writes(), Each(Field(&Audited::code, Lt(300))));
}

TEST_F(Writes, NoneFollowsARestart) {
  create_ready("ready",
               concat("{service: true, podTemplate: {metadata: {labels: {a: b}}, spec: {containers: [",
                      "{name: a, image: i, ports: [{containerPort: 80}]}]}}, ", pvc_template("data"), "}"));
  create("pending");
  create("suspended", "operatingMode: Suspended");
  create("expired", long_past);
  ASSERT_TRUE(reports("pending", "Ready=False/DependenciesNotReady"));
  ASSERT_TRUE(reports("suspended", "Suspended=True/PodTerminated"));
  ASSERT_TRUE(reports("expired", "Ready=False/SandboxExpired"));
  ASSERT_TRUE(makes_no_writes());
  const std::size_t before = writes().size();

  ASSERT_EQ(host.stop(), 0);
  host.start();
  const auto sandboxes = static_cast<double>(cluster.list("/apis/agents.x-k8s.io/v1beta1/sandboxes").size());
  const auto reconciles = [&] {
    return host.metric("controller_runtime_reconcile_total", {{"controller", "sandbox"}});
  };
  ASSERT_TRUE(eventually(reconciles, testing::Optional(testing::Ge(sandboxes))));
  EXPECT_TRUE(makes_no_writes());
  EXPECT_THAT(writes(), SizeIs(before));
}

TEST_F(Metrics, CountSandboxesByState) {
  const auto count = [&](std::map<std::string, std::string> labels) {
    labels.emplace("namespace", ns);
    return host.metric("agent_sandboxes", labels).value_or(0);
  };
  create_ready("ready", "{}", R"({
      labels: {agents.x-k8s.io/created-by: python-client, agents.x-k8s.io/launch-type: warm},
      annotations: {agents.x-k8s.io/sandbox-template-ref: shell}})");
  create("expired", long_past, "labels: {agents.x-k8s.io/created-by: someone}");
  const std::map<std::string, std::string> ready{
      {"ready_condition", "true"},   {"expired", "false"}, {"launch_type", "warm"},
      {"sandbox_template", "shell"}, {"owned_by", "None"}, {"created_by", "python-client"}};
  const std::map<std::string, std::string> expired{
      {"ready_condition", "false"},    {"expired", "true"},  {"launch_type", "cold"},
      {"sandbox_template", "unknown"}, {"owned_by", "None"}, {"created_by", "unknown"}};
  EXPECT_TRUE(eventually([&] { return count(ready); }, 1.0));
  EXPECT_TRUE(eventually([&] { return count(expired); }, 1.0));
  EXPECT_EQ(count({}), 2);

  cluster.remove(path("sandboxes", "ready"));
  EXPECT_TRUE(eventually([&] { return count(ready); }, 0.0));
}

TEST_F(Metrics, IdentifyTheBuild) {
  ASSERT_TRUE(eventually([&] { return host.metric("agent_sandbox_build_info", {{"go_version", ""}}); }, 1.0));
  const std::string page = host.fetch("/metrics").body;
  for (const char* label : {"git_version", "git_commit", "build_date", "compiler", "platform"}) {
    EXPECT_THAT(page, testing::ContainsRegex(concat("agent_sandbox_build_info[^\n]*[{,]", label, "=\"")));
  }
}

}  // namespace
}  // namespace davit::test
