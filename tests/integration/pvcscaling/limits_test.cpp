// Tests that Pods cannot make the plugin's memory or an inspector's status grow without bound.

#include "fixture.hpp"

namespace davit::test {
namespace {

using Limits = ScalingTest;

TEST_F(Limits, ApplyToAPodWithTooManyPvcsOrOverlongNames) {
  apply_inspector();
  std::vector<std::string> names{std::string(100'000, 'x')};
  for (int i = 0; i < 300; ++i) names.push_back(concat("pvc-", i));
  EXPECT_EQ(cluster.create(path("pods"), pod("many-pvcs", names))["spec"]["containers"].size(), 1U);
  run_pod_with_full_pvcs({{"data", ""}});
  EXPECT_TRUE(grows_to("data", "120Gi"));
  EXPECT_TRUE(has_events("main", "TooManyClaims"));
  EXPECT_TRUE(eventually([&] { return status()["volumeCount"]; }, Json(257)));
  EXPECT_LT(status().dump().size(), 50'000U);
}

TEST_F(Limits, ForgetDeletedPodsBetweenPolls) {
  apply_inspector("main", "{}", "pollInterval: 1h");
  ASSERT_TRUE(has_events("main", "PVCAutoScaleCollectUsage"));
  for (const std::string name : {"first", "second"}) {
    create_pvc(name);
    fake_sidecar.set_usage(name, 10);
    run_pod(pod(name, {name}), fake_sidecar.ip());
    ASSERT_TRUE(reaches(name, "OK"));
    if (name == "first") cluster.remove(path("pods", name));
  }
  EXPECT_EQ(status()["volumeCount"], Json(1));
  EXPECT_EQ(host->metric("davit_pvcscaling_state", {{"persistentvolumeclaim", "first"}}), std::nullopt);
}

}  // namespace
}  // namespace davit::test
