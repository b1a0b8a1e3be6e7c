// A host that runs outside any Pod, on a cluster with a node.

#include "os/file.hpp"
#include "support/checks.hpp"
#include "support/host.hpp"
#include "support/node.hpp"
#include "support/paths.hpp"

namespace davit::test {
namespace {

TEST(Outside, AHostRunsASandboxAndIsCalledAtItsUrl) {
  Node& node = Node::shared();
  Json config = yaml("plugins: {sandbox: {config: {v1alpha1: true}}}");
  const Host host(node, {.config = config.set("admission", admission_on(free_port()))});
  node.wait_for_crd("sandboxes.agents.x-k8s.io");
  const std::string hello = os::read_file(source_path("examples/sandbox/hello.yaml"));
  ASSERT_TRUE(eventually([&] { return node.apply_yaml(hello).size(); }, 1U));

  const auto old_view = [&] {
    return node.get("/apis/agents.x-k8s.io/v1alpha1/namespaces/default/sandboxes/hello");
  };
  ASSERT_TRUE(
      eventually([&] { return condition(old_view(), "Ready")["status"]; }, "True", std::chrono::minutes(2)));
  EXPECT_EQ(old_view()["spec"]["replicas"], 1);
  EXPECT_EQ(node.exec("default", "hello", "hostname"), "hello\n");
}

}  // namespace
}  // namespace davit::test
