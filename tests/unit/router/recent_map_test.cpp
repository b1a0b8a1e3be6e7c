#include "sandbox/router/recent_map.hpp"

#include <davit/testing/checks.hpp>

namespace sandbox::router {
namespace {

TEST(RecentMap, StaysBoundedAndKeepsWhatIsUsed) {
  RecentMap<int> map(10);
  map["used"] = 7;
  for (int i = 0; i < 1000; ++i) {
    map[std::to_string(i)] = i;
    ASSERT_THAT(map.find("used"), testing::Pointee(7));
    ASSERT_LE(map.size(), 20);
  }
  EXPECT_EQ(map.find("0"), nullptr);
}

TEST(RecentMap, EvictsWhatGoesUnusedBetweenTwoAgings) {
  RecentMap<int> map(10);
  map["used"] = 1;
  map["unused"] = 2;
  map.age();
  EXPECT_NE(map.find("used"), nullptr);
  map.age();
  EXPECT_NE(map.find("used"), nullptr);
  EXPECT_EQ(map.find("unused"), nullptr);
}

}  // namespace
}  // namespace sandbox::router
