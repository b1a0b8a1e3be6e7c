// Gardener's own config file, and the label that names another Secret.

#include "rollout_parts.hpp"

namespace davit::test {
namespace {

class AgentConfigFile : public NodeAgent {
 protected:
  static constexpr std::string_view only_the_directory =
      "{secretName: null, kubernetesVersion: null, settleTime: 0s, agentConfigDir: "
      "/var/lib/gardener-node-agent}";

  static std::string path_of(std::string_view version) {
    return concat(state_directory, "/config-", version, ".yaml");
  }
  static std::string text_for(std::string_view secret, std::string_view kubernetes_version) {
    return concat(
        "apiVersion: nodeagent.config.gardener.cloud/v1alpha1\nkind: NodeAgentConfiguration\nlogLevel: "
        "info\n",
        "controllers:\n  operatingSystemConfig:\n    secretName: ", secret,
        "\n    kubernetesVersion: ", kubernetes_version, "\n");
  }
  Json version_label() {
    return node_metadata(cluster, name)["labels"]["worker.gardener.cloud/kubernetes-version"];
  }
};

TEST_F(AgentConfigFile, TheHighestVersionIsUsedAndANewValueCausesOneExit) {
  machine.write(concat(state_directory, "/config.yaml"), text_for("none", "1.0.0"));
  machine.write(path_of("v1.9.0"), text_for("none", "1.9.0"));
  machine.write(path_of("v1.10.0"), text_for(name, "1.10.0"));
  start(only_the_directory);
  apply({.files = {file(path_of("v1.11.0"), text_for(name, "1.10.0") + "featureGates: {}\n")}});
  EXPECT_EQ(version_label(), "1.10.0");

  const std::string checksum = submit({.files = {file(path_of("v1.12.0"), text_for(name, "1.12.0"))}});
  ASSERT_EQ(host->process().wait(), 0);
  EXPECT_NE(applied(), checksum);
  host->start();
  await(checksum);
  EXPECT_EQ(version_label(), "1.12.0");
  EXPECT_TRUE(host->process().running());
}

TEST_F(AgentConfigFile, AConfigThatWouldKeepTheAgentFromStartingIsNotApplied) {
  machine.write(path_of("v1.0.0"), text_for(name, "1.34.3"));
  start(only_the_directory);
  submit({.files = {file(path_of("v1.1.0"), text_for("Not_A_Name", "1.34.3"))}});
  await_event("OSCInvalid", "config-v1.1.0.yaml: controllers.operatingSystemConfig.secretName");
  EXPECT_EQ(machine.read(path_of("v1.1.0")), absent);

  machine.write(path_of("v1.0.0"), "kind: Other");
  apply({});
  await_event("AgentConfigInvalid", "config-v1.0.0.yaml");
}

TEST_F(AgentConfigFile, AMissingOrInvalidOneStopsTheStart) {
  const auto why_it_stops = [&] {
    try {
      start(only_the_directory);
    } catch (const Error& error) {
      return std::string(error.what());
    }
    return host->process().wait() == 0 ? "" : host->log();
  };
  EXPECT_THAT(why_it_stops(), HasSubstr("has no config-VERSION.yaml and no config.yaml"));
  machine.write(path_of("v1.0.0"), text_for(name, "latest"));
  EXPECT_THAT(why_it_stops(),
              HasSubstr("config-v1.0.0.yaml: controllers.operatingSystemConfig.kubernetesVersion"));
}

class SecretNameLabel : public NodeAgent {
 protected:
  void set_label(const Json& value) {
    cluster.patch(
        node_path(),
        {{"metadata", {{"labels", {{"worker.gardener.cloud/gardener-node-agent-secret-name", value}}}}}});
  }

  /// Narrows the agent's Role to one Secret, as Gardener's authorizer does.
  void allow_only(const std::string& secret) {
    const Json role = cluster.patch(
        "/apis/rbac.authorization.k8s.io/v1/namespaces/kube-system/roles/" + name,
        Json::array({{{"op", "add"}, {"path", "/rules/0/resourceNames"}, {"value", Json::array({secret})}}}));
    const Json review{
        {"spec",
         {{"user", host->user()},
          {"resourceAttributes",
           {{"namespace", "kube-system"}, {"verb", "list"}, {"resource", "secrets"}, {"name", name}}}}}};
    must(eventually(
        [&] {
          return cluster
              .create("/apis/authorization.k8s.io/v1/subjectaccessreviews", review)["status"]["allowed"]
              .as_bool();
        },
        false));
  }
};

TEST_F(SecretNameLabel, SwitchesToItsSecretAlthoughTheOldOneIsRefusedAndItsRemovalChangesNothing) {
  start("{jobs: [secretName], settleTime: 0s}");
  apply({.files = {file("/etc/a", "old")}});
  const std::string other = name + "-other";
  write_config_secret(cluster, other, "other-1", Osc{.files = {file("/etc/a", "new")}}.document());
  allow_only(other);
  host->start();
  must(eventually([&] { return host->log(); }, HasSubstr("cannot watch the Secret")));

  set_label(other);
  ASSERT_EQ(host->process().wait(), 0);
  host->start();
  await("other-1");
  EXPECT_EQ(machine.read("/etc/a"), "new");

  set_label("Not_A_Name");
  await_event("JobFailed", "is not a valid Secret name");
  set_label(nullptr);
  write_config_secret(cluster, other, "other-2", Osc{.files = {file("/etc/a", "newer")}}.document());
  await("other-2");
  EXPECT_TRUE(host->process().running());
  host->start();
  write_config_secret(cluster, other, "other-3", Osc{}.document());
  await("other-3");
}

}  // namespace
}  // namespace davit::test
