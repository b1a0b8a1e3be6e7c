#include "inspected_node_agent.hpp"

namespace davit::test {
namespace {

using StateDirectory = InspectedNodeAgent;

TEST_F(StateDirectory, ACorruptFileIsKeptAndTheConfigIsReapplied) {
  apply(one_service("1"));
  std::size_t starts = 1;
  for (const auto& [state, text] : {std::pair("last-applied-osc.yaml", "{garbage: [hunter2"),
                                    std::pair("davit-journal.json", R"({"version": 2})"),
                                    std::pair("last-computed-osc-changes.yaml", "units: 7")}) {
    ASSERT_EQ(host->stop(), 0);
    const std::string path = concat(state_directory, "/", state);
    machine.write(path, text);
    host->start();
    await_event("OSCStateCorrupt", "Warning " + path);
    ASSERT_TRUE(eventually([&] { return syncs(); }, testing::Gt(0)));
    EXPECT_EQ(machine.read(path + ".corrupt"), text);
    EXPECT_NE(machine.read(path), text);
    EXPECT_EQ(machine.starts("a").size(), ++starts);
    EXPECT_THAT(host->log(), Not(HasSubstr("hunter2")));
  }
}

TEST_F(StateDirectory, TheLockStopsASecondProcess) {
  apply({});
  const std::string directory = host->config_file().substr(0, host->config_file().rfind('/'));
  const Finished second =
      run_davit({"run", "--config", host->config_file(), "--kubeconfig", directory + "/kubeconfig",
                 "--admin-listen", concat("127.0.0.1:", free_port())});
  EXPECT_EQ(second.status, 1);
  EXPECT_THAT(second.err, HasSubstr("another node agent is running"));
}

TEST_F(StateDirectory, TakingOverFromGardenersAgentRunsOnlyItsPendingRestarts) {
  machine.add_containerd();
  add_secret(name + "-token", "token", "secret");
  Osc osc = one_service("1");
  osc.files.push_back(
      yaml(concat("{path: /etc/token, content: {secretRef: {dataKey: token, name: ", name, "-token}}}")));
  osc.units.push_back(service("b", "filePaths: [/etc/token]"));
  osc.cri = containerd("registries: [{upstream: a.test}]");
  apply(osc);
  ASSERT_EQ(host->stop(), 0);

  // Make the state look as gardener-node-agent leaves it: no journal, and the config as that agent serialises
  // it.
  machine.sh(concat("rm ", state_directory, "/davit-journal.json"));
  const std::string unit = service("a")["content"].dump();
  machine.write(concat(state_directory, "/last-applied-osc.yaml"),
                concat(R"(apiVersion: extensions.gardener.cloud/v1alpha1
kind: OperatingSystemConfig
metadata:
  creationTimestamp: null
spec:
  criConfig:
    cgroupDriver: systemd
    containerd:
      registries:
      - upstream: a.test
      sandboxImage: registry.test/pause:1
    name: containerd
  files:
  - content:
      inline:
        data: "1"
        encoding: ""
    path: /etc/a
    permissions: 416
  - content:
      secretRef:
        dataKey: token
        name: )",
                       name, R"(-token
    path: /etc/token
  purpose: ""
  type: ""
  units:
  - content: )",
                       unit, R"(
    filePaths:
    - /etc/a
    name: a.service
  - content: )",
                       unit, R"(
    filePaths:
    - /etc/token
    name: b.service
  - dropIns:
    - content: |
        [Service]
        Environment="PATH=/var/bin/containerruntimes:/usr/local/bin:/usr/bin"
      name: 30-env_config.conf
    name: containerd.service
status: {}
)"));
  const auto restart_host = [&] {
    const std::string checksum = submit(osc);
    host->start();
    await(checksum);
    return concat(machine.starts("a").size(), machine.starts("b").size(),
                  machine.starts("containerd").size());
  };
  EXPECT_EQ(restart_host(), "112");

  ASSERT_EQ(host->stop(), 0);
  const std::string changes = concat(state_directory, "/last-computed-osc-changes.yaml");
  machine.write(
      changes,
      "{units: {commands: [{name: b.service, command: restart}]}, containerd: {configFileChanged: true}}");
  EXPECT_EQ(restart_host(), "123");
  EXPECT_EQ(machine.read(changes), absent);
}

}  // namespace
}  // namespace davit::test
