// Tests how runtime profiles change new Pods.

#include "extensions_fixture.hpp"

namespace davit::test {
namespace {

using testing::HasSubstr;

class Profiles : public ExtensionsTest {
 protected:
  Profiles()
      : ExtensionsTest(
            {.config =
                 yaml("plugins: {sandbox: {config: {profiles: {gpu: {nodeSelector: {gpu: a100}}}}}}")}) {}

  void create_with(std::string_view name, std::string_view profile, std::string_view pod_spec = "{}") const {
    create(name,
           concat("podTemplate: {spec: ", pod_spec, ", metadata: {annotations: {",
                  "cocoonset.cocoonstack.io/mode: clone, sandbox.cocoonstack.io/runtime: ", profile, "}}}"));
  }
};

TEST_F(Profiles, FillInWhatIsAbsentAndFailOnAConflict) {
  create_with("a", "vk-cocoon");
  EXPECT_THAT(await("pods", "a"), includes(yaml(R"(
    metadata:
      annotations:
        cocoonset.cocoonstack.io/mode: clone
        cocoonset.cocoonstack.io/managed: "true"
        cocoonset.cocoonstack.io/image: busybox:1.36
        cocoonset.cocoonstack.io/os: linux
    spec: {nodeSelector: {node.kubernetes.io/instance-type: virtual-node}})")));
  EXPECT_THAT(pod("a")["spec"]["tolerations"].item(0),
              includes(yaml("{key: virtual-kubelet.io/provider, operator: Exists, effect: NoSchedule}")));
  EXPECT_THAT(std::string(pod("a")["metadata"]["annotations"]["vm.cocoonstack.io/name"].as_string()),
              testing::MatchesRegex(concat("sandbox-", ns, "-a-[0-9a-f]{8}")));
  create_with("own", "gpu");
  EXPECT_EQ(await("pods", "own")["spec"]["nodeSelector"], yaml("gpu: a100"));

  create_with("class", "vk-cocoon", "{runtimeClassName: kata}");
  create_with("node", "vk-cocoon", "{nodeName: node-1}");
  create_with("selector", "gpu", "{nodeSelector: {gpu: t4}}");
  create_with("unknown", "nonesuch");
  for (const auto& [name, cause] : std::map<std::string, std::string>{{"class", "runtimeClassName"},
                                                                      {"node", "nodeName"},
                                                                      {"selector", "nodeSelector"},
                                                                      {"unknown", "nonesuch"}}) {
    EXPECT_TRUE(reports(name, "Ready=False/ReconcilerError"));
    EXPECT_THAT(condition(sandbox(name), "Ready").dump(), HasSubstr(cause));
    EXPECT_TRUE(pod(name).is_null());
  }
}

}  // namespace
}  // namespace davit::test
