#include "fixture.hpp"
#include "os/file.hpp"

#include <map>

namespace davit::test {
namespace {

TEST(NodeAgentSettings, InvalidSettingsAreRejectedByName) {
  const Scratch directory;
  for (const auto& [settings, cause] : std::map<std::string, std::string>{
           {"kubernetesVersion: v1.34.3", "leading v"},
           {"kubernetesVersion: 1.30, root: scratch", "systemdAddress: is required"},
           {"kubernetesVersion: 1.30, syncPeriod: 999ms", "syncPeriod"},
           {"kubernetesVersion: 1.30, settleTime: 3m", "settleTime"},
           {"kubernetesVersion: 1.30, drift: off, driftIgnore: [etc/a]", "is not absolute"},
           {"kubernetesVersion: 1.30, hostName: 'a,b'", "hostName"},
           {"kubernetesVersion: 1.30, jobs: [heartbeats]", "jobs[0]"},
           {"kubernetesVersion: 1.30, agentConfigDir: etc", "agentConfigDir: must be absolute"},
           {"kubernetesVersion: 1.30, kubeconfigFile: kubeconfig", "kubeconfigFile: must be absolute"},
           {"kubernetesVersion: 1.30, healthGrace: 0s", "healthGrace"},
           {"kubernetesVersion: 1.30, kubeletHealthURL: '127.0.0.1:10248'",
            "kubeletHealthURL: must be a URL"},
           {"kubernetesVersion: 1.30, jobs: [health], root: /a, systemdAddress: a",
            "kubeletHealthURL: is required"},
           {"drift: repair", "kubernetesVersion"}}) {
    const std::string config = directory.write(
        "config.yaml",
        concat("{version: 1, plugins: {nodeagent: {config: {secretName: a, ", settings, "}}}}"));
    const Finished done = run_davit({"check", "--config", config});
    EXPECT_EQ(done.status, 2) << settings;
    EXPECT_THAT(done.err, HasSubstr(cause));
  }
}

using ShippedUnit = NodeAgent;

TEST_F(ShippedUnit, IsValidAndSoIsItsConfig) {
  const Finished checked = run_davit({"check", "--config", source_path("deploy/systemd/nodeagent.yaml")});
  EXPECT_EQ(checked.status, 0) << checked;

  const Json config = yaml(os::read_file(source_path("deploy/systemd/nodeagent.yaml")));
  const std::string unit(config["plugins"]["nodeagent"]["config"]["selfUnit"].as_string());
  machine.write("/etc/systemd/system/" + unit, os::read_file(source_path("deploy/systemd/" + unit)));
  machine.sh("mount -t tmpfs local /usr/local; install -D /bin/true /usr/local/bin/davit");
  EXPECT_EQ(machine.sh("systemd-analyze verify --man=no $1 2>&1", {unit}), "");
  EXPECT_EQ(machine.property(unit, "Restart"), "always");
}

TEST(NodeAgentSettings, TheShippedConfigForGardenerIsValidAndHasEveryJob) {
  const std::string config = source_path("deploy/gardener/nodeagent.yaml");
  const Finished checked = run_davit({"check", "--config", config});
  EXPECT_EQ(checked.status, 0) << checked;
  EXPECT_EQ(yaml(os::read_file(config))["plugins"]["nodeagent"]["config"]["jobs"],
            yaml(os::read_file(
                source_path("plugins/nodeagent/settings.yaml")))["properties"]["jobs"]["items"]["enum"]);
}

}  // namespace
}  // namespace davit::test
