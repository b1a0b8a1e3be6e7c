// Tests the Sandbox controller's metrics.

#include "integration/sandbox/fixture.hpp"

namespace davit::test {
namespace {

using Metrics = SandboxTest;

TEST_F(Metrics, CountSandboxesByState) {
  const auto count = [&](std::map<std::string, std::string> labels) {
    labels.emplace("namespace", ns);
    return host.metric("agent_sandboxes", labels).value_or(0);
  };
  create_ready("ready", "{}", R"({
      labels: {agents.x-k8s.io/created-by: python-client, agents.x-k8s.io/launch-type: warm},
      annotations: {agents.x-k8s.io/sandbox-template-ref: shell}})");
  create("expired", long_past, "labels: {agents.x-k8s.io/created-by: someone}");
  const std::map<std::string, std::string> ready{
      {"ready_condition", "true"},   {"expired", "false"}, {"launch_type", "warm"},
      {"sandbox_template", "shell"}, {"owned_by", "None"}, {"created_by", "python-client"}};
  const std::map<std::string, std::string> expired{
      {"ready_condition", "false"},    {"expired", "true"},  {"launch_type", "cold"},
      {"sandbox_template", "unknown"}, {"owned_by", "None"}, {"created_by", "unknown"}};
  EXPECT_TRUE(eventually([&] { return count(ready); }, 1.0));
  EXPECT_TRUE(eventually([&] { return count(expired); }, 1.0));
  EXPECT_EQ(count({}), 2);

  cluster.remove(path("sandboxes", "ready"));
  EXPECT_TRUE(eventually([&] { return count(ready); }, 0.0));
}

TEST_F(Metrics, IdentifyTheBuild) {
  ASSERT_TRUE(eventually([&] { return host.metric("agent_sandbox_build_info", {{"go_version", ""}}); }, 1.0));
  const std::string page = host.fetch("/metrics").body;
  for (const char* label : {"git_version", "git_commit", "build_date", "compiler", "platform"}) {
    EXPECT_THAT(page, testing::ContainsRegex(concat("agent_sandbox_build_info[^\n]*[{,]", label, "=\"")));
  }
}

}  // namespace
}  // namespace davit::test
