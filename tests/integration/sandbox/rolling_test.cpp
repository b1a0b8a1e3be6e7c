// Tests the annotation `davit/rolling-update`.

#include "extensions_fixture.hpp"

#include <davit/metadata.hpp>

#include <map>

namespace davit::test {
namespace {

class RollingPools : public ExtensionsTest {
 protected:
  /// The pool's Sandboxes, as one list showed them.
  struct Census {
    int all = 0;
    int ready = 0;
    /// The number of Ready Sandboxes with each image.
    std::map<std::string, int> ready_with;
    std::vector<std::string> starting;
  };

  [[nodiscard]] Census census() const {
    Census counted;
    for (const Json& pooled : cluster.list(concat(path("sandboxes"), "?labelSelector=", warm_pool_label))) {
      ++counted.all;
      if (is_condition_true(pooled["status"], "Ready")) {
        ++counted.ready;
        const Json& container = pooled["spec"]["podTemplate"]["spec"]["containers"].item(0);
        ++counted.ready_with[std::string(container["image"].as_string())];
      } else {
        counted.starting.emplace_back(name_of(pooled));
      }
    }
    return counted;
  }

  void fill_rolling_pool(std::string_view step, std::string_view spec = "{}") const {
    create_template();
    create_pool("warm", 10, spec);
    set_annotations("sandboxwarmpools", "warm", {{"davit/rolling-update", step}});
    const std::jthread kubelet = run_pods();
    must(eventually([&] { return census().ready; }, 10));
  }

  /// Waits until the pool is full with just `ready_count` Ready Sandboxes, or has no old ones left. The test
  /// fails if the pool is ever larger, or has fewer that are Ready.
  [[nodiscard]] testing::AssertionResult pauses_at(int ready_count) const {
    return eventually([&] {
      const Census counted = census();
      EXPECT_LE(counted.all, 10);
      EXPECT_GE(counted.ready, ready_count);
      return counted.all == 10 && (counted.ready == ready_count || !counted.ready_with.contains("old"));
    });
  }
};

TEST_F(RollingPools, ReplaceAStepAtATimeUnderSteadyClaims) {
  fill_rolling_pool("2");
  edit_spec("sandboxtemplates", "shell", new_image);
  ASSERT_TRUE(pauses_at(8));

  std::size_t claims = 0;
  while (census().ready_with.contains("old")) {
    const std::string claim = concat("claim-", ++claims);
    create_claim(claim);
    ASSERT_TRUE(claim_reports(claim, ready));
    ASSERT_TRUE(pauses_at(7));
    for (const std::string& name : census().starting) {
      run_pod(name);
      ASSERT_TRUE(reports(name, ready));
    }
    ASSERT_TRUE(pauses_at(8));
  }
  const std::jthread kubelet = run_pods();
  EXPECT_TRUE(eventually([&] { return census().ready_with["new"]; }, 10));
  EXPECT_TRUE(each_claim_has_own_sandbox(claims));
}

TEST_F(RollingPools, ABrokenTemplateCostsOneStepUntilItIsMended) {
  fill_rolling_pool("25%", "updateStrategy: {type: Recreate}");
  edit_spec("sandboxtemplates", "shell", "podTemplate: {spec: {containers: [{name: main, image: broken}]}}");
  ASSERT_TRUE(pauses_at(8));
  const std::string failing = census().starting.at(0);
  await("pods", failing);
  set_pod_status(failing, "phase: Failed");
  EXPECT_TRUE(eventually([&] { return warnings("warm", "RollingUpdateStalled"); }, testing::SizeIs(1)));
  ASSERT_TRUE(disappears("sandboxes", failing));
  host.start();
  EXPECT_TRUE(consistently([&] { return census().ready_with["old"]; }, 8, settling_time));
  EXPECT_TRUE(
      eventually([&] { return host.metric("davit_sandbox_pool_replicas", {{"state", "ready"}}); }, 8.0));

  edit_spec("sandboxtemplates", "shell", new_image);
  const std::jthread kubelet = run_pods();
  EXPECT_TRUE(eventually([&] { return census().ready_with["new"]; }, 10));
}

}  // namespace
}  // namespace davit::test
