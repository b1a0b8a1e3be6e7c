// Tests that a cooldown survives a restore from a backup.

#include "fixture.hpp"

namespace davit::test {
namespace {

using Restores = ScalingTest;

TEST_F(Restores, KeepTheCooldownThoughEveryUidIsNewAndTheStatusIsLost) {
  apply_inspector("main", "cooldown: 6h");
  run_pod_with_full_pvcs({{"data", ""}});
  ASSERT_TRUE(reaches("data", "Resizing"));
  const Json cooldown_end = volume("data")["nextResizeAt"];
  host.reset();
  const Json kept = cluster.patch(path("persistentvolumeclaims", "data"),
                                  yaml("metadata: {finalizers: null}"))["metadata"]["annotations"];
  cluster.remove(path("persistentvolumeclaims", "data"));
  cluster.remove(path("poddiskinspectors", "main"));

  apply_inspector("main", "cooldown: 6h");
  create_pvc("data", "{}", "120Gi", Json{{"metadata", {{"annotations", kept}}}}.dump());
  fake_sidecar.set_usage("data", 90, 120 * gi);
  start();
  ASSERT_TRUE(reaches("data", "Cooldown"));
  EXPECT_EQ(volume("data")["nextResizeAt"], cooldown_end);
  EXPECT_EQ(status()["pvcScalingStatus"][ns + "/data"]["claimUID"],
            cluster.get(path("persistentvolumeclaims", "data"))["metadata"]["uid"]);
  EXPECT_TRUE(grows_to("data", "120Gi"));
}

}  // namespace
}  // namespace davit::test
