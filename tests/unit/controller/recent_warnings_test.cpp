#include "controller/recent_warnings.hpp"

#include <davit/text.hpp>

#include <gtest/gtest.h>

namespace davit::controller {
namespace {

TEST(RecentWarnings, IncludeAnObjectUntilItsEventExpires) {
  RecentWarnings warnings;
  const os::Instant start = os::Clock::now();
  warnings.add("a", start);
  warnings.add("", start);
  EXPECT_TRUE(warnings.may_include("a", start));
  EXPECT_FALSE(warnings.may_include("b", start));
  EXPECT_FALSE(warnings.may_include("", start));
  EXPECT_FALSE(warnings.may_include("a", start + RecentWarnings::lifetime));
}

TEST(RecentWarnings, MayIncludeAnyObjectWhileTheyAreFull) {
  RecentWarnings warnings;
  const os::Instant start = os::Clock::now();
  for (std::size_t i = 0; i < 2 * RecentWarnings::most_objects; ++i) warnings.add(concat(i), start);
  EXPECT_TRUE(warnings.may_include("other", start));
  warnings.prune(start + RecentWarnings::lifetime);
  EXPECT_FALSE(warnings.may_include("other", start + RecentWarnings::lifetime));
}

}  // namespace
}  // namespace davit::controller
