#include "nodeagent/config/agent_config.hpp"

#include "helpers.hpp"
#include "nodeagent/base/version.hpp"

#include <davit/patch.hpp>

namespace nodeagent {
namespace {

using namespace std::chrono_literals;

Json agent_config_with(std::string_view patch) {
  return davit::apply_merge_patch(yaml(R"(
      apiVersion: nodeagent.config.gardener.cloud/v1alpha1
      kind: NodeAgentConfiguration
      logLevel: info
      controllers: {operatingSystemConfig: {secretName: osc, kubernetesVersion: 1.34.3}})"),
                                  yaml(patch));
}

TEST(AgentConfig, TheFileOfTheHighestVersionIsChosen) {
  using Names = std::vector<std::string>;
  for (const auto& [names, chosen] : std::vector<std::pair<Names, std::optional<std::string>>>{
           {{"/d/config-v1.10.0.yaml", "/d/config-v1.9.0.yaml", "/d/config.yaml"}, "/d/config-v1.10.0.yaml"},
           {{"/d/config-v1.10.0-dev.yaml", "/d/config-1.10.0.yaml"}, "/d/config-1.10.0.yaml"},
           {{"/d/config-v1.10.0-rc.10.yaml", "/d/config-v1.10.0-rc.9.yaml"}, "/d/config-v1.10.0-rc.10.yaml"},
           {{"/d/config-old.yaml", "/d/config-.yaml", "/d/config-v2.yaml.bak", "/d/config.yaml"},
            "/d/config.yaml"},
           {{"/d/last-applied-osc.yaml"}, std::nullopt}}) {
    EXPECT_EQ(choose_agent_config(names), chosen);
  }
}

TEST(AgentConfig, HasDefaultsAndTheAgentsOwnSettingsWin) {
  EXPECT_EQ(read_agent_config(agent_config_with("{}"), {}),
            AgentConfig("osc", "1.34.3", 10min, {}, 1h, 1min, 5min));
  const Json full = agent_config_with(R"(
      apiServer: {server: "https://api.test", caFile: /var/lib//ca.crt}
      controllers:
        operatingSystemConfig: {kubernetesVersion: v1.33.0, syncPeriod: 5m0s}
        token: {syncPeriod: 1s, syncConfigs: [{secretName: a, path: /a}, {secretName: a, path: /b}]}
        systemdUnitCheck: {syncPeriod: 2s, stuckThreshold: 3s})");
  AgentConfig expected{
      "osc", "1.33.0", 5min, {{"a", "/a"}, {"a", "/b"}}, 1s, 2s, 3s, "https://api.test", "/var/lib/ca.crt"};
  EXPECT_EQ(read_agent_config(full, {}), expected);
  expected.secret_name = "own";
  expected.kubernetes_version = "1.2";
  expected.sync_period = 7s;
  EXPECT_EQ(read_agent_config(full, {"own", "1.2", 7s}), expected);
  EXPECT_EQ(read_agent_config(agent_config_with("controllers: null"), {"own", "1.2"}).secret_name, "own");
}

TEST(AgentConfig, AnInvalidFieldIsNamed) {
  for (const auto& [patch, cause] :
       Cases{{"kind: Other", "kind: must be NodeAgentConfiguration"},
             {"apiVersion: v1", "apiVersion"},
             {"controllers: null", "secretName: is required"},
             {"controllers: {operatingSystemConfig: {secretName: 'a,b=c'}}", "not a valid Secret name"},
             {"controllers: {operatingSystemConfig: {kubernetesVersion: latest}}", "kubernetesVersion"},
             {"controllers: {token: {syncPeriod: 999ms}}", "token.syncPeriod: must be at least 1s"},
             {"controllers: {systemdUnitCheck: {stuckThreshold: soon}}", "stuckThreshold"},
             {"controllers: {token: {syncConfigs: [{secretName: a, path: /a}, {secretName: b, path: //a}]}}",
              "syncConfigs[1].path: an earlier entry"},
             {"controllers: {token: {syncConfigs: [{secretName: a, path: /../a}]}}", "not allowed"},
             {"controllers: {token: {syncConfigs: [{secretName: a, path: "
              "/var/lib/gardener-node-agent/davit-journal.json}]}}",
              "keeps its state there"},
             {"apiServer: {server: api.test}", "apiServer.server"}}) {
    EXPECT_THAT([&] { read_agent_config(agent_config_with(patch), {}); }, fails(Code::Invalid, cause))
        << patch;
  }
  check_damaged_copies(agent_config_with("{}").dump(),
                       [](const std::string& text) { read_agent_config(Json::parse(text), {}); });
}

TEST(Versions, AreStrictlyOrderedAndAnythingElseIsRejected) {
  for (const std::string_view text : {"", "v", "1.", ".1", "1..2", "1.x", "-1", " 1", "99999999999999999999"})
    EXPECT_FALSE(parse_version(text)) << text;
  Random random;
  std::vector<Version> versions;
  while (versions.size() < 40) {
    if (auto version = parse_version(random.text({"v", "0", "1", "10", ".", ".", "-", "+", "rc"}, 6)))
      versions.push_back(*version);
  }
  std::ranges::sort(versions, is_older);
  for (auto earlier = versions.begin(); earlier != versions.end(); ++earlier) {
    for (auto later = earlier; later != versions.end(); ++later) EXPECT_FALSE(is_older(*later, *earlier));
  }
}

}  // namespace
}  // namespace nodeagent
