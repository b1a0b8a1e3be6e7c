#include "crds/crd_precedence.hpp"

#include <davit/testing/checks.hpp>

namespace davit::crds {
namespace {

using test::yaml;
using Order = std::partial_ordering;

CrdAction action_for(const CrdMark& existing, Order fields = Order::equivalent, std::int64_t generation = 3) {
  Json crd{{"metadata", {{"generation", generation}}}};
  existing.write(crd);
  return decide_crd_action({"own", "1.9.0", "t5"}, crd, [&] { return fields; });
}

TEST(PluginVersions, AreOrderedByTheirNumbersOrNotAtAll) {
  for (const auto& [older, newer] :
       {std::pair{"1.9.0", "1.10.0"}, std::pair{"v1.2", "1.3"}, std::pair{"1", "2"},
        std::pair{"2.0.0-rc1", "2.0.0"}, std::pair{"2.0.0-rc9", "2.0.0-rc10"}}) {
    EXPECT_TRUE(std::is_lt(compare_plugin_versions(older, newer))) << older;
    EXPECT_TRUE(std::is_gt(compare_plugin_versions(newer, older))) << older;
  }
  for (const char* unordered : {"", "dev", "9ad4302", "1234567", "1.0.0+build5"})
    EXPECT_TRUE(std::is_eq(compare_plugin_versions(unordered, "1.0.0"))) << unordered;
}

TEST(CrdPrecedence, KeepsItsOwnCrdUnlessItWasEditedOrHasNoMark) {
  EXPECT_EQ(action_for({"own", "1.9.0", "t1", 3}), CrdAction::Keep);
  EXPECT_EQ(action_for({"own", "1.9.0", "t1", 3}, Order::equivalent, 4), CrdAction::Write);
  EXPECT_EQ(decide_crd_action({"own"}, yaml("metadata: {annotations: {davit/checksum: own}}"), {}),
            CrdAction::Write);
}

TEST(CrdPrecedence, GoesByVersionThenByFieldsThenByTime) {
  EXPECT_EQ(action_for({"other", "1.10.0", "t1"}, Order::less), CrdAction::Yield);
  EXPECT_EQ(action_for({"other", "1.8.0", "t9"}, Order::greater), CrdAction::Write);
  EXPECT_EQ(action_for({"other", "1.9.0", "t1"}, Order::greater), CrdAction::Yield);
  EXPECT_EQ(action_for({"other", "1.9.0", "t9"}, Order::less), CrdAction::Write);
  EXPECT_EQ(action_for({"other", "1.9.0", "t9"}, Order::unordered), CrdAction::Yield);
  EXPECT_EQ(action_for({"other", "1.9.0", "t1"}), CrdAction::Write);
}

TEST(SchemaFields, GoIntoListsAndMapsAndLeaveOutMetadata) {
  EXPECT_THAT(schema_fields(yaml(
                  "properties: {metadata: {}, a: {items: {additionalProperties: {properties: {b: {}}}}}}")),
              testing::ElementsAre(".a", ".a.b"));
}

}  // namespace
}  // namespace davit::crds
