// Tests the options of a plugin's requests.

#include "fixture.hpp"

#include <davit/patch.hpp>
#include <davit/text.hpp>

namespace davit::test {
namespace {

class Requests : public HostTest {
 protected:
  [[nodiscard]] Json pod(std::string_view name, std::string_view changes = "{}") const {
    Json object = yaml("{apiVersion: v1, kind: Pod, spec: {nodeName: a, containers: [{name: a, image: a}]}}");
    object.set("metadata", {{"namespace", ns}, {"name", name}});
    return apply_merge_patch(object, yaml(changes));
  }

  // Makes the plugin send a request, and expects it to log `outcome`.
  void expect(std::string_view name, const Json& request, std::string_view outcome) {
    create_map(name, {{"data", request}});
    EXPECT_TRUE(
        eventually([&] { return host.log(); }, testing::ContainsRegex(concat(name, ": .*", outcome))));
  }

  const std::string pods = concat("/api/v1/namespaces/", ns, "/pods");
  Host host{cluster,
            scripted_host("{leaderElection: {enabled: false}, plugins: {scripted: null, newer: {}}}")};
};

TEST_F(Requests, AStrictWriteFailsForAnUnknownFieldAndAnUnforcedApplyForAnotherManagersField) {
  expect("created",
         {{"do", "create"}, {"option", "strict"}, {"body", pod("created", "spec: {nodeNmae: a}").dump()}},
         "unknown field .*spec.nodeNmae");
  EXPECT_EQ(cluster.get(pods + "/created"), Json());
  cluster.create(pods, pod("patched"));
  expect("patched", {{"do", "patch"}, {"option", "strict"}, {"body", R"({"spec": {"hostPid": true}})"}},
         "unknown field .*spec.hostPid");

  cluster.create(pods, pod("shared", "metadata: {labels: {team: red}}"));
  const std::string blue = pod("shared", "metadata: {labels: {team: blue}}").dump();
  expect("unforced", {{"do", "apply"}, {"option", "without-force"}, {"body", blue}}, "conflict.*labels.team");
  EXPECT_EQ(cluster.get(pods + "/shared")["metadata"]["labels"]["team"], "red");
  expect("taken", {{"do", "apply"}, {"option", "strict"}, {"body", blue}}, "sent");
  EXPECT_EQ(cluster.get(pods + "/shared")["metadata"]["labels"]["team"], "blue");
}

TEST_F(Requests, ADeleteHasItsPropagationPolicyAndGracePeriod) {
  const auto after_delete = [&](const std::string& option, std::string_view outcome = "sent") {
    cluster.create(pods, pod(option));
    expect(option, {{"do", "delete"}, {"option", option}}, outcome);
    return cluster.get(concat(pods, "/", option))["metadata"];
  };
  EXPECT_EQ(after_delete("plain")["deletionGracePeriodSeconds"], 30);
  EXPECT_EQ(after_delete("long-grace")["deletionGracePeriodSeconds"], 77);
  EXPECT_EQ(after_delete("no-grace"), Json());
  EXPECT_EQ(after_delete("orphaning")["finalizers"], Json::array({"orphan"}));
  EXPECT_FALSE(after_delete("negative-grace", "grace period is negative").contains("deletionTimestamp"));
}

}  // namespace
}  // namespace davit::test
