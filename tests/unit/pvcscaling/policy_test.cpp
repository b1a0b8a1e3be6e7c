#include "pvcscaling/api/policy.hpp"
#include "objects.hpp"

namespace pvcscaling {
namespace {

using davit::concat;
using testing::HasSubstr;
using testing::SizeIs;
using namespace std::chrono_literals;

TEST(Policy, BlocksResizesOnAMalformedValueAndNamesIt) {
  for (const std::string_view increase :
       {"12.5%", "20GB", "ten", "0%", "-5Gi", "%", "-5%", " 20%", "99999999999999999999%"}) {
    const Policy resolved = policy(concat("increaseQuantity: ", davit::quote(increase)));
    EXPECT_THAT(resolved.error, HasSubstr(concat("increaseQuantity is ", davit::quote(increase))));
    EXPECT_TRUE(resolved.increase_is_invalid);
  }
  for (const std::string_view bad :
       {"max-size: -1Gi", "min-increase: x", "max-increase: '0'", "dry-run: 'yes'", "ignore: '1'"}) {
    EXPECT_THAT(resolve_policy(inspector(), {}, annotated(bad)).error,
                HasSubstr(std::string(bad.substr(0, bad.find(':')))));
  }
  EXPECT_THAT(spec_error(davit::apply_merge_patch(inspector(), yaml("spec: {pollInterval: 10ms}"))),
              HasSubstr("pollInterval"));
}

TEST(Policy, IgnoresAnInvalidThresholdOrCooldownAnnotationAndOverriddenValues) {
  const Policy resolved =
      resolve_policy(inspector("{cooldown: 1h, maxSize: lots}"),
                     annotated("{used-space-percentage: '70', cooldown: 1d, ignore: 'true'}"),
                     annotated("{used-space-percentage: '0', cooldown: '', max-size: 1Ti}"));
  EXPECT_EQ(resolved.error, "");
  EXPECT_EQ(resolved.space_threshold, 70);
  EXPECT_EQ(resolved.cooldown, 1h);
  EXPECT_FALSE(resolved.ignored);
  EXPECT_THAT(resolved.ignored_annotations, SizeIs(2));
}

TEST(Policy, NamesEachLimitThatAnAnnotationLifts) {
  const Json limited = inspector("{maxSize: 1Ti, maxIncrease: 1Gi, cooldown: 6h}");
  for (const std::string_view loose :
       {"max-size: 2Ti", "max-size: '0'", "max-increase: 2Gi", "cooldown: 0s"}) {
    EXPECT_THAT(lifted_limits(limited, annotated(loose), {}),
                testing::ElementsAre(HasSubstr(concat(loose.substr(0, loose.find(':')), " of Pod"))));
    EXPECT_THAT(lifted_limits(inspector(), annotated(loose), {}), SizeIs(0));
  }
  EXPECT_THAT(lifted_limits(limited, annotated("{max-size: 1Ti, max-increase: 1Mi, cooldown: 7h}"), {}),
              SizeIs(0));
  EXPECT_THAT(lifted_limits(limited, annotated("max-size: 2Ti"), annotated("max-size: 1Gi")), SizeIs(0));
  EXPECT_THAT(lifted_limits(limited, {}, annotated("{max-size: 2Ti, cooldown: 1h}")),
              testing::ElementsAre(HasSubstr("max-size of the PVC")));
  EXPECT_THAT(lifted_limits(inspector("hardMaxSize: 1Ti"), annotated("max-size: '0'"), {}), SizeIs(0));
}

}  // namespace
}  // namespace pvcscaling
