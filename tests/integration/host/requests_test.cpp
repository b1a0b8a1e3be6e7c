// Tests the options of a plugin's requests, and what the host reports about them.

#include "fixture.hpp"

#include <davit/patch.hpp>
#include <davit/text.hpp>

#include <algorithm>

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
        eventually([&] { return host.log(); }, testing::ContainsRegex(concat(name, ": [^\n]*", outcome))));
  }

  const std::string pods = concat("/api/v1/namespaces/", ns, "/pods");
  Host host{cluster,
            scripted_host("{leaderElection: {enabled: false}, plugins: {scripted: null, newer: {}}}")};
};

TEST_F(Requests, AStrictWriteFailsForAnUnknownFieldAndAnUnforcedApplyForAnotherManagersField) {
  expect("created",
         {{"send", "create"}, {"option", "strict"}, {"body", pod("created", "spec: {nodeNmae: a}").dump()}},
         "unknown field .*spec.nodeNmae");
  EXPECT_EQ(cluster.get(pods + "/created"), Json());
  cluster.create(pods, pod("patched"));
  expect("patched", {{"send", "patch"}, {"option", "strict"}, {"body", R"({"spec": {"hostPid": true}})"}},
         "unknown field .*spec.hostPid");
  // The API server's message quotes the whole object, which could be a Secret.
  EXPECT_THAT(host.log(), testing::Not(testing::HasSubstr("dnsPolicy")));

  cluster.create(pods, pod("shared", "metadata: {labels: {team: red}}"));
  const std::string blue = pod("shared", "metadata: {labels: {team: blue}}").dump();
  expect("unforced", {{"send", "apply"}, {"option", "without-force"}, {"body", blue}},
         "conflict.*labels.team");
  EXPECT_EQ(cluster.get(pods + "/shared")["metadata"]["labels"]["team"], "red");
  expect("taken", {{"send", "apply"}, {"option", "strict"}, {"body", blue}}, "sent");
  EXPECT_EQ(cluster.get(pods + "/shared")["metadata"]["labels"]["team"], "blue");
}

TEST_F(Requests, ADroppedFieldIsLoggedOnceForEachKeyAndShownByWhy) {
  const auto why = [&](std::string_view name) {
    return run_davit({"why", concat("configmap/", name), "-n", ns, "--address",
                      concat("127.0.0.1:", host.admin_port())})
        .out;
  };
  const auto times_logged = [&](std::string_view name) {
    const std::string log = host.log();
    const testing::Matcher<std::string_view> names_all = testing::ContainsRegex(
        concat("dropped a field.* plugin=newer .*key=", ns, "/", name, " .*spec.hostPid"));
    return std::ranges::count_if(split(log, '\n'), [&](auto line) { return names_all.Matches(line); });
  };
  expect("created",
         {{"send", "create"}, {"in-halves", ""}, {"body", pod("created", "spec: {hostPid: true}").dump()}},
         "sent");
  cluster.create(pods, pod("patched"));
  expect("patched", {{"send", "patch"}, {"body", R"({"spec": {"hostPid": true}})"}}, "sent");
  cluster.patch(maps("patched"), yaml("data: {again: ''}"));
  EXPECT_TRUE(eventually([&] { return why("patched"); }, testing::ContainsRegex("dropped:.*dropped:")));
  for (const char* name : {"created", "patched"}) {
    EXPECT_TRUE(eventually([&] { return why(name); },
                           testing::HasSubstr(R"(dropped: unknown field "spec.hostPid")")));
    EXPECT_EQ(times_logged(name), 1) << name;
  }
}

TEST_F(Requests, ADeleteHasItsPropagationPolicyAndGracePeriod) {
  const auto after_delete = [&](const std::string& option, std::string_view outcome = "sent") {
    cluster.create(pods, pod(option));
    expect(option, {{"send", "delete"}, {"option", option}}, outcome);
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
