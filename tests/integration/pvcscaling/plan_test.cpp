#include "fixture.hpp"
#include "support/plan_user.hpp"

namespace davit::test {
namespace {

using ScalingPlan = ScalingTest;

TEST_F(ScalingPlan, ShowsTheResizeThatTheHostThenMakes) {
  apply_inspector("main", "dryRun: true");
  run_pod_with_full_pvcs({{"data", "{}"}});
  ASSERT_EQ(host->stop(), 0);
  apply_inspector();
  const PlanUser user(cluster, host->config_file(), ns);
  EXPECT_EQ(changes_of(user.plan_as_json(3), "update PersistentVolumeClaim data")["spec"],
            yaml("resources: {requests: {storage: 120Gi}}"));
  EXPECT_EQ(request_of("data"), "100Gi");
  EXPECT_THAT(user.writes(), testing::IsEmpty());

  host->start();
  ASSERT_TRUE(grows_to("data", "120Gi"));
  EXPECT_TRUE(eventually([&] { return user.plan().out; }, "Plan: 0 to create, 0 to update, 0 to delete.\n"));
}

}  // namespace
}  // namespace davit::test
