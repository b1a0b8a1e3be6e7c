// Nodes that release 1.0 of the agent has managed.

#include "inspected_node_agent.hpp"
#include "os/file.hpp"

namespace davit::test {
namespace {

class Upgrade : public InspectedNodeAgent {
 protected:
  static Osc osc() {
    return {.files = {file("/etc/a", "ours")},
            .units = {service("a", "filePaths: [/etc/a]"), with_tone("vendor.service", "loud")},
            .cri = containerd("registries: [{upstream: a.test}]")};
  }

  /// Applies `osc`, and then replaces the state with the journal that release 1.0 wrote for that config.
  /// config.toml stays as the agent wrote it, which stands for a file that 1.0 left working.
  void apply_as_release_1_0() {
    machine.add_vendor_service("vendor");
    machine.write("/etc/a", "theirs");
    start("settleTime: 0s");
    apply(osc());
    ASSERT_EQ(host->stop(), 0);
    machine.sh(concat("rm -rf ", state_directory, "/davit-originals"));
    machine.write(journal_path, old_journal);
  }

  void upgrade() {
    host->start();
    must(eventually([&] { return syncs(); }, testing::Gt(0)));
  }

  const std::string journal_path = concat(state_directory, "/davit-journal.json");
  const std::string old_journal = os::read_file(source_path("tests/integration/nodeagent/journal-1.0.json"));
};

TEST_F(Upgrade, ChangesAndRestartsNothingAndRemovesAsBefore) {
  machine.add_containerd();
  apply_as_release_1_0();
  const auto side_effects = [&] {
    return std::tuple(machine.listing(), last_reload(), machine.starts("a"), machine.starts("vendor"),
                      machine.starts("containerd"));
  };
  const auto before = side_effects();
  upgrade();
  EXPECT_EQ(side_effects(), before);
  EXPECT_EQ(machine.read(journal_path), old_journal);

  apply({});
  EXPECT_EQ(machine.read("/etc/a"), absent);
  EXPECT_EQ(machine.status("vendor"), "enabled active");
  EXPECT_THAT(machine.read(config_toml), HasSubstr("registry.test/pause:1"));
}

TEST_F(Upgrade, OpensTheOldStateWholeWithJobsOn) {
  machine.add_containerd();
  apply_as_release_1_0();
  const auto side_effects = [&] { return std::tuple(machine.listing(), last_reload(), machine.starts("a")); };
  const auto before = side_effects();
  start(
      "{jobs: [heartbeat, restart, units, tokens, hostname, secretName, serial, staticPods, labels, "
      "inPlace], syncPeriod: 1s,"
      " kubeletHealthURL: 'http://127.0.0.1:1/healthz'}");
  must(eventually([&] { return runs_of("nodeagent"); }, testing::Gt(2)));
  EXPECT_EQ(side_effects(), before);
  EXPECT_EQ(machine.read(journal_path), old_journal);
  apply({});
  EXPECT_EQ(machine.read("/etc/a"), absent);
}

TEST_F(Upgrade, RepairsAConfigTomlThatWasLeftBrokenAndRestartsOnlyContainerd) {
  DAVIT_REQUIRE(machine.has_program("containerd"), "containerd is not installed");
  machine.add_real_containerd(debian_config_toml);
  apply_as_release_1_0();
  // This is what release 1.0 made of Debian's file with a mirror added.
  machine.write(config_toml, R"(
      version = 2
      imports = ['/etc/containerd/conf.d/*.toml']
      [plugins.'io.containerd.grpc.v1.cri']
      sandbox_image = 'registry.test/pause:1'
      cni = {bin_dir = '/opt/cni/bin', conf_dir = '/etc/cni/net.d'}
      containerd.runtimes.runc.options.SystemdCgroup = true
      registry = {config_path = '/etc/containerd/certs.d', mirrors.'b.test'.endpoint = ['https://mirror.test']}
      [plugins.'io.containerd.internal.v1.opt']
      path = '/var/lib/containerd/opt')");
  machine.sh("systemctl restart containerd");
  upgrade();
  EXPECT_THAT(machine.sh("ctr plugins ls"), testing::ContainsRegex(" cri [^\n]* ok"));
  EXPECT_THAT(machine.read(config_toml),
              AllOf(HasSubstr("io.containerd.runc.v2"), HasSubstr("/usr/lib/cni"), HasSubstr("mirror.test")));
  await_event("DriftDetected", "while registry.mirrors is set");
  EXPECT_EQ(machine.starts("a").size(), 1);
}

}  // namespace
}  // namespace davit::test
