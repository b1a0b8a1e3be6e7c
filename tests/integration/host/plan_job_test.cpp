// Tests deploy/plan-job.yaml against its config. tests/e2e runs it on a node.

#include "os/file.hpp"
#include "support/paths.hpp"

#include <davit/testing/checks.hpp>
#include <davit/testing/host.hpp>
#include <davit/text.hpp>

namespace davit::test {
namespace {

TEST(PlanJob, HasTheRoleThatManifestsPrintsForItsConfigAndThisVersionsImage) {
  std::vector<Json> rbac;
  std::map<std::string, Json> others;
  for (const Json& object : yaml_documents(os::read_file(source_path("deploy/plan-job.yaml")))) {
    const std::string kind(object["kind"].as_string());
    if (kind == "Namespace" || kind == "ConfigMap" || kind == "Job") {
      others[kind] = object;
    } else {
      rbac.push_back(object);
    }
  }
  const Scratch directory;
  const std::string config =
      directory.write("config.yaml", others["ConfigMap"]["data"]["config.yaml"].as_string());
  const Finished printed = run_davit({"manifests", "--read-only", "-n", "davit-plan", "--config", config});
  ASSERT_EQ(printed.status, 0) << printed;
  EXPECT_EQ(rbac, yaml_documents(printed.out));

  const std::string version = run_davit({"version"}).out;
  EXPECT_EQ(others["Job"]["spec"]["template"]["spec"]["containers"].item(0)["image"],
            concat("davit:", split(version, ' ').at(1)));
}

}  // namespace
}  // namespace davit::test
