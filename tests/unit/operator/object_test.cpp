#include "operator/object/next_step.hpp"

#include <davit/testing/checks.hpp>

namespace kuberik {
namespace {

using davit::test::yaml;

TEST(NextStep, TheApiServerIsAskedForPlaysOnlyWhereOneCouldBeMissing) {
  const Json newest = yaml("metadata: {name: m-0-5}");
  const auto at = [](int generation) { return Json{{"metadata", {{"generation", generation}}}}; };
  EXPECT_FALSE(may_have_uncached_play(at(1), {}, 1));
  EXPECT_FALSE(may_have_uncached_play(at(6), newest, 6));
  EXPECT_FALSE(may_have_uncached_play(at(6), newest, delete_run));
  EXPECT_TRUE(may_have_uncached_play(at(7), newest, 7));
  EXPECT_TRUE(may_have_uncached_play(at(7), newest, delete_run));

  const Json map = yaml("data: {a: b}");
  const Json its_play{{"metadata", {{"annotations", {{annotations::trigger, trigger_of(map)}}}}}};
  EXPECT_FALSE(may_have_uncached_play(map, its_play, delete_run));
  EXPECT_TRUE(may_have_uncached_play(yaml("data: {a: c}"), its_play, delete_run));
}

TEST(NextStep, ACachedObjectOlderThanItsNewestPlayStartsNothing) {
  const Json newest = yaml("{metadata: {name: m-0-5}, status: {phase: Complete}}");
  const auto step = [&](int generation) {
    return next_step({}, {}, {{"metadata", {{"generation", generation}}}}, newest);
  };
  EXPECT_EQ(step(4).action, Step::Action::None);
  EXPECT_EQ(step(5).action, Step::Action::None);
  EXPECT_EQ(step(7).run, 7);
}

}  // namespace
}  // namespace kuberik
