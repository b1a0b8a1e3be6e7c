#include "rollout_parts.hpp"

namespace davit::test {
namespace {

class InPlace : public NodeAgent {
 protected:
  /// Applies a first config, and puts a Pod on the Node.
  void join(std::string_view settings = "") {
    boot_into(machine, "1.0");
    start(concat("{jobs: [inPlace], settleTime: 0s, ", kubelet.setting(), ", ", settings, "}"));
    await(offer({}));
    create_pod_on(cluster, name, name, "daemon");
  }

  std::string offer(const InPlaceOsc& osc) { return submit_text(osc.document().dump()); }
  Json result() { return node_metadata(cluster, name)["labels"][result_label]; }
  Json annotation_of(std::string_view key) { return node_metadata(cluster, name)["annotations"][key]; }
  bool has_pod(std::string_view pod = "daemon") {
    return !cluster.get(concat("/api/v1/namespaces/", name, "/pods/", pod)).is_null();
  }

  void await_failure(const std::string& cause) {
    must(eventually([&] { return std::string(annotation_of(reason_annotation).as_string()); },
                    HasSubstr(cause)));
    EXPECT_EQ(result(), "failed");
    EXPECT_TRUE(has_pod());
  }

  void await_success(const std::string& checksum) {
    await(checksum);
    EXPECT_EQ(result(), "successful");
    EXPECT_FALSE(has_pod());
    EXPECT_EQ(annotation_of(os_annotation), Json());
    EXPECT_EQ(annotation_of(reason_annotation), Json());
    EXPECT_EQ(machine.read(journal_path), absent);
  }

  /// Restarts the agent, and waits until it has synced.
  void restart() {
    host->start();
    must(eventually([&] { return syncs(); }, testing::Gt(0)));
  }

  KubeletHealth kubelet;
  const std::string journal_path = concat(state_directory, "/davit-in-place.json");
};

TEST_F(InPlace, ANewKubeletMinorChangesNothingBeforeTheDrainAndThenEndsWithThePodsGone) {
  machine.add_containerd();
  join();
  create_pod_on(cluster, "another-node", name, "elsewhere");
  machine.write(cpu_manager_state, "state");
  const std::string before = machine.listing();
  const std::string checksum =
      offer({.kubelet = "1.34.0", .more = Json{{"spec", {{"criConfig", containerd()}}}}.dump()});
  await_event("OSCWaiting", "to be drained");
  EXPECT_EQ(machine.listing(), before);

  machine.write("/etc/kubelet", "drift");
  restart();
  EXPECT_EQ(machine.read("/etc/kubelet"), "1.33.1\n");
  EXPECT_NE(applied(), checksum);
  EXPECT_TRUE(has_pod());

  set_drained(cluster, name);
  await_success(checksum);
  EXPECT_EQ(machine.starts("kubelet").back(), "1.34.0 state");
  EXPECT_TRUE(has_pod("elsewhere"));
  EXPECT_THAT(machine.starts("os"), IsEmpty());

  create_pod_on(cluster, name, name, "daemon");
  restart();
  EXPECT_TRUE(has_pod());
}

TEST_F(InPlace, ANewKubeletPatchVersionIsAppliedWithNoDrain) {
  join();
  await(offer({.kubelet = "1.33.2"}));
  EXPECT_THAT(machine.starts("kubelet"), ElementsAre("1.33.1", "1.33.2"));
  EXPECT_EQ(result(), Json());
  EXPECT_TRUE(has_pod());
}

TEST_F(InPlace, ADrainThatEndsBeforeItsConfigArrivesGetsNoResultUntilThenAndNoDelay) {
  join();
  cluster.patch(node_path(),
                yaml("metadata: {annotations: {node-agent.gardener.cloud/reconciliation-delay: 1h}}"));
  set_drained(cluster, name);
  restart();
  EXPECT_EQ(result(), Json());
  EXPECT_TRUE(has_pod());
  machine.write(cpu_manager_state, "state");
  await_success(offer({.cpu_policy = "static"}));
  EXPECT_THAT(machine.starts("kubelet"), ElementsAre("1.33.1", "1.33.1"));
}

TEST_F(InPlace, AnUnhealthyKubeletFailsTheUpdateWithNoRollbackUntilItRecovers) {
  join("inPlaceTimeout: 1s, rollback: true");
  kubelet.status = 500;
  set_drained(cluster, name);
  const std::string checksum = offer({.kubelet = "1.34.0"});
  await_failure("status 500");
  EXPECT_NE(applied(), checksum);
  set_drained(cluster, name, false);
  cluster.patch(node_path(), {{"metadata", {{"labels", {{result_label, "failed"}}}}}});
  kubelet.status = 200;
  await_success(checksum);
}

TEST_F(InPlace, AUnitThatCannotStartFailsTheUpdateUntilAConfigCorrectsIt) {
  join("inPlaceTimeout: 1s, rollback: true");
  set_drained(cluster, name);
  offer({.kubelet = "1.34.0",
         .more = Json{{"status", {{"extensionUnits", Json::array({failing_service("bad")})}}}}.dump()});
  await_failure("bad.service");
  EXPECT_EQ(machine.read("/etc/kubelet"), "1.34.0\n");
  await_success(offer({.kubelet = "1.34.0"}));
}

TEST_F(InPlace, AnOsUpdateWaitsThroughARestartAndSucceedsAfterTheReboot) {
  join();
  set_drained(cluster, name);
  const std::string checksum = offer({.os = "2.0-abc", .os_script = "head -c 2000000 /dev/zero >/tmp/image"});
  await_event("OSCWaiting", "reboot");
  EXPECT_EQ(annotation_of(os_annotation), "2.0-abc");
  restart();
  EXPECT_EQ(result(), Json());
  EXPECT_TRUE(has_pod());

  boot_into(machine, "2.0.7");
  restart();
  await_success(checksum);
  EXPECT_THAT(machine.starts("os"), ElementsAre("2.0-abc; $HOME"));
}

TEST_F(InPlace, ABootIntoTheOldVersionIsFinalUntilTheAnnotationIsRemoved) {
  join();
  set_drained(cluster, name);
  offer({.os = "2.0"});
  await_event("OSCWaiting", "reboot");
  boot_into(machine, "1.0");
  restart();
  await_failure("has booted into the OS version 1.0");
  boot_into(machine, "1.0");
  restart();
  EXPECT_EQ(machine.starts("os").size(), 1);

  cluster.patch(node_path(), {{"metadata", {{"annotations", {{os_annotation, nullptr}}}}}});
  EXPECT_TRUE(eventually([&] { return machine.starts("os").size(); }, 2));
}

TEST_F(InPlace, ACommandThatIsEndedByItsOwnRebootHasNotFailed) {
  join();
  set_drained(cluster, name);
  const std::string checksum = offer({.os = "2.0", .os_script = "exec sleep infinity"});
  must(eventually([&] { return machine.starts("os").size(); }, 1));
  ASSERT_EQ(host->stop(), 0);
  EXPECT_EQ(result(), Json());
  boot_into(machine, "2.0");
  restart();
  await_success(checksum);
  EXPECT_EQ(machine.starts("os").size(), 1);
}

TEST_F(InPlace, AFailedCommandIsFinalUntilTheVersionChangesAndItsOutputStaysOnTheNode) {
  join();
  set_drained(cluster, name);
  offer({.os = "2.0", .os_script = "echo hunter2 >&2; exit 3"});
  await_failure("exited with status 3");
  EXPECT_EQ(machine.read(concat(state_directory, "/davit-os-update.log")), "hunter2\n");
  EXPECT_THAT(host->log() + cluster.get(node_path()).dump(), Not(HasSubstr("hunter2")));
  restart();
  EXPECT_EQ(machine.starts("os").size(), 1);
  await_success(offer({}));
}

TEST_F(InPlace, ACommandWithNetworkProblemsIsRepeatedAndRunAgainAfterTheFailure) {
  join("inPlaceTimeout: 1s");
  set_drained(cluster, name);
  offer({.os = "2.0", .os_script = "[ -e /run/online ] || { echo 'exit: Network Problems' >&2; exit 1; }"});
  await_failure("network problems");
  EXPECT_GT(machine.starts("os").size(), 1);
  machine.write("/run/online", "");
  await_event("OSCWaiting", "reboot");
}

TEST_F(InPlace, ACommandThatReplacesOsReleaseAndThenFailsOrIsAlwaysTerminatedHasFailed) {
  join("inPlaceTimeout: 1s");
  set_drained(cluster, name);
  offer({.os = "2.0", .os_script = "echo PRETTY_NAME=2.0 >/etc/os-release; exit 3"});
  await_failure("status 3");
  restart();
  await_failure("status 3");
  offer({.os = "3.0", .os_script = "echo PRETTY_NAME=3.0 >/etc/os-release; kill -TERM $$"});
  await_failure("killed by signal 15");
}

TEST_F(InPlace, ATerminatedCommandIsNotRunAgainAfterABootIntoTheOldVersion) {
  join();
  set_drained(cluster, name);
  offer({.os = "2.0", .os_script = "kill -TERM $$"});
  must(eventually([&] { return machine.starts("os").size(); }, 1));
  const double before = syncs();
  set_drained(cluster, name, false);
  set_drained(cluster, name);
  must(eventually([&] { return syncs(); }, testing::Gt(before)));
  boot_into(machine, "1.0");
  restart();
  await_failure("has booted into the OS version 1.0");
  EXPECT_EQ(machine.starts("os").size(), 1);
}

TEST_F(InPlace, ANodeThatAwaitsItsRebootGetsNoResultFromARevert) {
  join();
  set_drained(cluster, name);
  offer({.os = "2.0"});
  await_event("OSCWaiting", "reboot");
  const std::string checksum = offer({});
  restart();
  EXPECT_EQ(result(), Json());
  EXPECT_TRUE(has_pod());
  boot_into(machine, "1.0");
  restart();
  await_success(checksum);
}

TEST_F(InPlace, WithNoRebootInTimeTheOsVersionDecides) {
  join("inPlaceTimeout: 1s, syncPeriod: 1s");
  set_drained(cluster, name);
  const std::string checksum = offer({.os = "2.0"});
  await_failure("has not rebooted");
  machine.write("/etc/os-release", "PRETTY_NAME=2.0");
  await_success(checksum);
}

TEST_F(InPlace, AHalfAppliedUpdateIsNotUndoneOnANodeThatIsNoLongerDrained) {
  join();
  set_drained(cluster, name);
  offer({.kubelet = "1.34.0",
         .more = Json{{"status", {{"extensionUnits", Json::array({failing_service("bad")})}}}}.dump()});
  await_event("SystemDUnitRestart", "Cannot restart bad.service");
  set_drained(cluster, name, false);
  for (const char* version : {"1.34.0", "1.33.1"}) {
    offer({.kubelet = version});
    restart();
    EXPECT_THAT(host->log(), HasSubstr("to be drained"));
    EXPECT_THAT(machine.starts("kubelet"), ElementsAre("1.33.1", "1.34.0"));
  }
  const std::string checksum = offer({});
  set_drained(cluster, name);
  await_success(checksum);
  EXPECT_EQ(machine.starts("kubelet").back(), "1.33.1");
}

TEST_F(InPlace, APodThatCannotBeDeletedFailsTheUpdate) {
  join("inPlaceTimeout: 1s");
  const std::string role = "/apis/rbac.authorization.k8s.io/v1/clusterroles/" + name;
  const Json rules = cluster.get(role)["rules"];
  Json fewer = rules;
  for (Json& rule : fewer.edit_items()) std::erase(rule.edit("verbs").edit_items(), Json("delete"));
  cluster.patch(role, {{"rules", fewer}});
  restart();
  set_drained(cluster, name);
  const std::string checksum = offer({.kubelet = "1.34.0"});
  await_failure("Pods are not deleted");
  cluster.patch(role, {{"rules", rules}});
  await_success(checksum);
}

TEST_F(InPlace, AnUpdateThatCannotBeMadeSaysWhyAndChangesNothing) {
  join();
  set_drained(cluster, name);
  const std::string before = machine.listing();
  offer({.kubelet = "1.34.0", .os = "2.0", .more = "status: null"});
  await_event("JobFailed", "has no command");
  offer({.kubelet = "1.34.0",
         .more = "spec: {inPlaceUpdates: {credentialsRotation: {certificateAuthorities: {lastInitiationTime: "
                 "'2027-01-01T00:00:00Z'}}}}"});
  await_event("JobFailed", "apiServer.caFile");
  offer({.kubelet = "latest"});
  await_event("OSCInvalid", "spec.inPlaceUpdates.kubelet");
  EXPECT_EQ(machine.listing(), before);
  EXPECT_EQ(result(), Json());
  EXPECT_TRUE(has_pod());
}

TEST_F(InPlace, ANodeThatJoinsWithAnotherOsVersionIsAnnotated) {
  boot_into(machine, "0.9");
  cluster.remove(node_path());
  start(concat("{jobs: [inPlace], settleTime: 0s, syncPeriod: 1s, ", kubelet.setting(), "}"));
  const std::string checksum = offer({});
  await_syncs(2);
  add_node(name);
  await(checksum);
  EXPECT_THAT(machine.starts("os"), IsEmpty());
}

TEST_F(InPlace, ANewServiceAccountKeySyncsTheTokensAlsoAfterTheJournalWasCorrupted) {
  machine.write(
      "/etc/agent/config.yaml",
      concat("{apiVersion: nodeagent.config.gardener.cloud/v1alpha1, kind: NodeAgentConfiguration,",
             " controllers: {token: {syncConfigs: [{secretName: ", name, "-token, path: /etc/token}]}}}"));
  join("agentConfigDir: /etc/agent");
  set_drained(cluster, name);
  const std::string checksum =
      offer({.more = "spec: {inPlaceUpdates: {credentialsRotation: {serviceAccountKey: {lastInitiationTime: "
                     "'2027-01-01T00:00:00Z'}}}}"});
  await_event("OSCWaiting", "The tokens are not synced");
  EXPECT_TRUE(has_pod());

  host->stop();
  machine.write(journal_path, "garbage");
  add_secret(name + "-token", "token", "new");
  host->start();
  await_success(checksum);
  EXPECT_EQ(machine.read("/etc/token"), "new");
  EXPECT_EQ(machine.read(journal_path + ".corrupt"), "garbage");
}

}  // namespace
}  // namespace davit::test
