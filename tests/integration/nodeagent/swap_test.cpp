// Follows the manual to swap davit for gardener-node-agent and back. davit runs as a systemd unit with the
// shipped files as they are, beside the real kubelet and containerd.

#include "real_kubelet.hpp"
#include "rollout_parts.hpp"
#include "support/guide.hpp"

#include <filesystem>

namespace davit::test {
namespace {

class Swap : public NodeWithKubelet {
 protected:
  /// Returns a config in the shape of Gardener's. Its agent is a script that logs its starts.
  [[nodiscard]] Json config(const std::string& release, const std::string& kubernetes_version) const {
    const std::string agent_config = concat(state_directory, "/config-", release, ".yaml");
    const Json fields{{"apiVersion", "nodeagent.config.gardener.cloud/v1alpha1"},
                      {"kind", "NodeAgentConfiguration"},
                      {"controllers", yaml(concat("{operatingSystemConfig: {secretName: ", name,
                                                  ", kubernetesVersion: ", kubernetes_version,
                                                  "}, token: {syncConfigs: [{secretName: ", name,
                                                  "-token, path: /var/lib/valitail/auth-token}]},",
                                                  " systemdUnitCheck: {syncPeriod: 1s}}"))}};
    const std::string program = "/opt/bin/gardener-node-agent";
    Json document =
        Osc{.files = {file(agent_config, fields.dump()),
                      file(program,
                           concat("#!/bin/sh\necho ", release, " >>/run/original.log\nexec sleep infinity\n"),
                           "permissions: 0755"),
                      file("/etc/kubelet-version", kubernetes_version)},
            .units = {unit_file("gardener-node-agent.service",
                                concat("[Service]\nExecStart=", program, " --release=", release,
                                       "\nRestart=always\n[Install]\nWantedBy=multi-user.target\n"))
                          .set("filePaths", Json::array({agent_config, program})),
                      yaml("{name: kubelet.service, enable: true, filePaths: [/etc/kubelet-version]}")}}
            .document();
    document.edit("spec").set("inPlaceUpdates", {{"kubelet", kubernetes_version}});
    return document;
  }

  /// Leaves the node as gardener-node-agent would after it has applied `document`.
  void apply_as_the_original(const Json& document) {
    for (const Json& entry : document["spec"]["files"].items()) {
      const std::string path(entry["path"].as_string());
      machine.write(path, entry["content"]["inline"]["data"].as_string());
      machine.sh(R"(chmod "$1" "$2")", {entry.contains("permissions") ? "755" : "600", path});
    }
    machine.write("/etc/systemd/system/gardener-node-agent.service",
                  document["spec"]["units"].item(0)["content"].as_string());
    machine.write(concat(state_directory, "/last-applied-osc.yaml"), document.dump());
    // A unit runs in the machine's own UTS namespace, so this changes no other host name.
    machine.add_vendor_unit(
        "name.service", concat("[Service]\nType=oneshot\nExecStart=/usr/bin/busybox hostname ", name, "\n"));
    machine.sh(
        "chmod 600 /etc/systemd/system/*.service; systemctl start name; systemctl enable --now "
        "gardener-node-agent");
    Signer(cluster, agent_user(name)).enroll_agent(machine, name, {});
    authorize_agent(cluster, agent_user(name));
  }

  /// Runs the commands under a heading of the manual, in a directory that has what they need of this tree.
  void follow_manual(std::string_view heading) const {
    namespace fs = std::filesystem;
    for (const std::string_view path : {"bin/davit", "lib/davit/plugins/nodeagent.so"}) {
      const fs::path copy = concat(machine.root(), "/tmp/davit/build/", path);
      fs::create_directories(copy.parent_path());
      fs::copy(build_path(path), copy, fs::copy_options::skip_existing);
    }
    fs::copy(source_path("deploy"), machine.root() + "/tmp/davit/deploy",
             fs::copy_options::recursive | fs::copy_options::skip_existing);
    machine.sh("cd /tmp/davit\n" + code_in_guide("nodeagent.md", heading));
  }

  void TearDown() override {
    if (HasFailure()) std::cerr << "davit's log:\n" << machine.read("/run/davit.out");
    NodeWithKubelet::TearDown();
  }
};

TEST_F(Swap, DavitTakesOverWithNoRestartUpdatesTheKubeletInPlaceAndHandsTheNodeBack) {
  DAVIT_REQUIRE(machine.has_program("dbus-daemon"), "dbus-daemon is not installed");
  machine.add_system_bus();
  machine.add_vendor_unit("gardener-node-agent.service.d/log.conf",
                          "[Service]\nStandardOutput=append:/run/davit.out\n");
  add_secret(name + "-token", "token", "secret");
  apply_as_the_original(config("v1.150.0", "1.33.1"));
  const std::string first = submit_text(config("v1.150.0", "1.33.1").dump());
  must(eventually([&] { return machine.starts("original"); }, ElementsAre("v1.150.0")));
  const std::string old_kubelet = machine.property("kubelet", "InvocationID");

  follow_manual("Replacing gardener-node-agent");
  await(first);
  EXPECT_TRUE(
      eventually([&] { return !cluster.get(serial_lease_path("gardener-node-agent-" + name)).is_null(); }));
  EXPECT_TRUE(eventually([&] { return machine.read("/var/lib/valitail/auth-token"); }, "secret"));
  cluster.wait_for_condition(node_path(), "SystemdUnitsReady");
  EXPECT_TRUE(eventually([&] {
    return !machine.sh("/opt/davit/bin/davit status --check --config /etc/davit/nodeagent.yaml; echo ok")
                .empty();
  }));
  EXPECT_EQ(machine.property("kubelet", "InvocationID"), old_kubelet);

  // This config also changes the agent's own unit, so systemd restarts davit in the middle of the update.
  const std::string second = submit_text(config("v1.151.0", "1.34.3").dump());
  await_event("OSCWaiting", "to be drained");
  create_pod_on(cluster, name, name, "daemon",
                "spec: {hostNetwork: true, containers: [{name: a, image: 'registry.example/busybox:1'}]}");
  set_drained(cluster, name);
  await(second);
  EXPECT_THAT(node_metadata(cluster, name)["labels"],
              includes({{result_label, "successful"},
                        {"worker.gardener.cloud/kubernetes-version", "1.34.3"},
                        {"node-role.kubernetes.io/worker", ""}}));
  EXPECT_NE(machine.property("kubelet", "InvocationID"), old_kubelet);
  EXPECT_THAT(cluster.list(concat("/api/v1/namespaces/", name, "/pods")), IsEmpty());
  EXPECT_EQ(machine.property("gardener-node-agent", "NRestarts"), "1");
  EXPECT_THAT(events("JobFailed"), IsEmpty());

  follow_manual("Going back");
  EXPECT_TRUE(eventually([&] { return machine.starts("original"); }, ElementsAre("v1.150.0", "v1.151.0")));
  EXPECT_EQ(yaml(machine.read(concat(state_directory, "/last-applied-osc.yaml"))),
            config("v1.151.0", "1.34.3"));
}

}  // namespace
}  // namespace davit::test
