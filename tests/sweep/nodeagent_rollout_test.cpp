// Runs the nodeagent plugin under every fault during a serial update and an in-place update, on a real
// systemd.

#include "integration/nodeagent/rollout_parts.hpp"

#include <davit/testing.hpp>

namespace davit::test {
namespace {

void take_a_turn(Trial& trial) {
  ControlPlane& cluster = trial.cluster();
  const std::string& name = trial.ns();
  const Machine machine;
  create_node(cluster, name);
  trial.start_host(agent_on(machine, name, name, "jobs: [serial]"));
  const auto lease = [&] { return cluster.get(serial_lease_path(name))["spec"]; };
  trial.observe("each start of the unit", [&] { return join(machine.starts("a"), ", "); });
  trial.invariant("the node holds the Lease from its first change until it is annotated", [&] {
    const std::string text = machine.read("/etc/a");
    return text == absent || lease()["holderIdentity"] == name || checksum_of(cluster, name) >= text;
  });

  const auto apply = [&](const std::string& text) {
    write_config_secret(
        cluster, name, text,
        Osc{.files = {file("/etc/a", text)}, .units = {service("a", "filePaths: [/etc/a]")}}.document(),
        true);
    trial.settle(concat("the ", text, " config is applied, and the Lease is free"),
                 [&] { return checksum_of(cluster, name) == text && lease() == Json::object(); });
  };
  apply("first");
  give_serial_lease(cluster, name, "another-node", 599s);
  apply("second");
}

void update_in_place(Trial& trial) {
  ControlPlane& cluster = trial.cluster();
  const std::string& name = trial.ns();
  const Machine machine;
  const KubeletHealth kubelet;
  boot_into(machine, "1.0");
  create_node(cluster, name);
  write_config_secret(cluster, name, "first", InPlaceOsc().document());
  create_pod_on(cluster, name, name, "daemon");
  trial.start_host(
      agent_on(machine, name, name, concat("{jobs: [inPlace], syncPeriod: 1s, ", kubelet.setting(), "}")));
  trial.observe("each start of the kubelet", [&] { return join(machine.starts("kubelet"), ", "); });
  trial.observe("each OS update", [&] { return join(machine.starts("os"), ", "); });
  trial.observe("the Node's labels", [&] { return node_metadata(cluster, name)["labels"]; });
  trial.observe("the Node's annotations", [&] { return node_metadata(cluster, name)["annotations"]; });
  trial.settle("the first config is applied", [&] { return checksum_of(cluster, name) == "first"; });

  bool is_drained = false;
  bool has_rebooted = false;
  trial.invariant("nothing changes before the drain",
                  [&] { return is_drained || machine.read("/etc/kubelet") == "1.33.1\n"; });
  trial.invariant("the Pod stays and there is no result until the reboot", [&] {
    return has_rebooted || (!trial.get("v1", "pods/daemon").is_null() &&
                            !node_metadata(cluster, name)["labels"].contains(result_label));
  });
  machine.write(cpu_manager_state, "state");
  write_config_secret(cluster, name, "second",
                      InPlaceOsc{.kubelet = "1.34.0", .os = "2.0", .cpu_policy = "static"}.document());
  trial.settle("the node awaits its drain", [&] {
    return !cluster.list(concat("/api/v1/events?fieldSelector=reason=OSCWaiting,involvedObject.name=", name))
                .empty();
  });

  is_drained = true;
  set_drained(cluster, name);
  trial.settle("the node awaits its reboot", [&] {
    return machine.read(concat(state_directory, "/davit-in-place.json")).find("awaitingReboot") !=
           std::string::npos;
  });

  has_rebooted = true;
  boot_into(machine, "2.0");
  trial.settle("the update has succeeded", [&] { return checksum_of(cluster, name) == "second"; });
  must(satisfies(node_metadata(cluster, name)["labels"][result_label], testing::Eq("successful")));
  must(satisfies(machine.starts("kubelet"), ElementsAre("1.33.1", "1.34.0")));
  must(satisfies(trial.list("v1", "pods"), IsEmpty()));
}

TEST(NodeAgentSweep, ASerialUpdateHoldsTheLeaseWhileItWorksAndThenFreesIt) {
  EXPECT_TRUE(sweep(ControlPlane::shared(), take_a_turn, {.parallel = 4}));
}

TEST(NodeAgentSweep, AnInPlaceUpdateWaitsForItsDrainAndItsRebootAndRunsItsCommandOnce) {
  // The hosts of a sweep may record Events only in their trial's namespace, and those of a Node are in
  // default.
  ControlPlane::shared().apply_yaml(R"(
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: node-events}
rules: [{apiGroups: [""], resources: [events], verbs: [create, patch]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: node-events}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: node-events}
subjects: [{kind: Group, name: "system:serviceaccounts"}])");
  EXPECT_TRUE(sweep(ControlPlane::shared(), update_in_place, {.parallel = 4}));
}

}  // namespace
}  // namespace davit::test
