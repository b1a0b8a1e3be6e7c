// Tests which of an inspector's limits a user can override with a Pod's annotations.

#include "fixture.hpp"

namespace davit::test {
namespace {

using testing::HasSubstr;

using Tenants = ScalingTest;

TEST_F(Tenants, LiftMaxSizeWithAWarningButNeverHardMaxSize) {
  apply_inspector("main", "maxSize: 110Gi");
  apply_inspector("capped", "{maxSize: 110Gi, hardMaxSize: 110Gi}");
  for (const std::string name : {"main", "capped"}) {
    create_pvc(name + "-data");
    fake_sidecar.set_usage(name + "-data", 90);
    run_pod(pod(name + "-app", {name + "-data"},
                concat("{max-size: 60Ti, increase-quantity: 100Ti, operator-name: ", name, "}")),
            fake_sidecar.ip());
  }
  EXPECT_TRUE(grows_to("main-data", "60Ti"));
  EXPECT_TRUE(grows_to("capped-data", "110Gi"));
  EXPECT_TRUE(has_events("main", "LimitLifted"));
  EXPECT_TRUE(has_events("main-data", "LimitLifted"));
  for (const Json& event : cluster.list(path("events") + "?fieldSelector=reason=LimitLifted")) {
    EXPECT_EQ(event["type"], "Warning");
    EXPECT_THAT(std::string(event["message"].as_string()),
                HasSubstr("of Pod main-app lifts the inspector's maxSize from 110Gi to 60Ti"));
  }
}

TEST_F(Tenants, CannotSwitchOffDryRunFromAPod) {
  apply_inspector("main", "dryRun: true");
  create_pvc("data");
  create_pvc("chosen", "dry-run: 'false'");
  for (const std::string_view name : {"data", "chosen"}) fake_sidecar.set_usage(name, 90);
  run_pod(pod("app", {"data", "chosen"}, "dry-run: 'false'"), fake_sidecar.ip());
  EXPECT_TRUE(grows_to("chosen", "120Gi"));
  EXPECT_TRUE(reaches("data", "DryRun"));
  EXPECT_TRUE(has_events("data", "InvalidAnnotation"));
}

}  // namespace
}  // namespace davit::test
