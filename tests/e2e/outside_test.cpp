// Tests a host that runs outside any Pod, against a cluster that has a real node.

#include "os/file.hpp"
#include "support/node.hpp"
#include "support/paths.hpp"

#include <davit/testing/checks.hpp>
#include <davit/testing/host.hpp>

namespace davit::test {
namespace {

TEST(Outside, AHostIsCalledAtItsUrlRunsASandboxAndHandsOutARunningPod) {
  Node& node = Node::shared();
  Json config = yaml("plugins: {sandbox: {config: {v1alpha1: true, extensions: true}}}");
  const Host host(node, {.config = config.set("admission", admission_on(free_port()))});
  node.wait_for_crd("sandboxes.agents.x-k8s.io");
  const std::string hello = os::read_file(source_path("examples/sandbox/hello.yaml"));
  ASSERT_TRUE(eventually([&] { return node.apply_yaml(hello).size(); }, 1U));

  const auto as_v1alpha1 = [&] {
    return node.get("/apis/agents.x-k8s.io/v1alpha1/namespaces/default/sandboxes/hello");
  };
  ASSERT_TRUE(eventually([&] { return condition(as_v1alpha1(), "Ready")["status"]; }, "True",
                         std::chrono::minutes(2)));
  EXPECT_EQ(as_v1alpha1()["spec"]["replicas"], 1);
  EXPECT_EQ(node.exec("default", "hello", "hostname"), "hello\n");

  node.wait_for_crd("sandboxclaims.extensions.agents.x-k8s.io");
  const auto apply = [&](const std::string& file) {
    const std::string text = os::read_file(source_path("examples/sandbox/" + file));
    return eventually([&] { return !node.apply_yaml(text).empty(); });
  };
  const std::string extensions = "/apis/extensions.agents.x-k8s.io/v1beta1/namespaces/default/";
  ASSERT_TRUE(apply("pool.yaml"));
  ASSERT_TRUE(
      eventually([&] { return node.get(extensions + "sandboxwarmpools/shell")["status"]["readyReplicas"]; },
                 2, std::chrono::minutes(2)));
  const std::string pods = "/api/v1/namespaces/default/pods/";
  const Json::Array running = node.list("/api/v1/namespaces/default/pods");

  ASSERT_TRUE(apply("claim.yaml"));
  const auto claim = [&] { return node.get(extensions + "sandboxclaims/mine"); };
  ASSERT_TRUE(eventually([&] { return condition(claim(), "Ready")["status"]; }, "True"));
  const std::string name(claim()["status"]["sandbox"]["name"].as_string());
  EXPECT_THAT(running, testing::Contains(
                           includes({{"metadata", {{"uid", node.get(pods + name)["metadata"]["uid"]}}}})));
  EXPECT_EQ(node.exec("default", name, "hostname"), name + "\n");
}

}  // namespace
}  // namespace davit::test
