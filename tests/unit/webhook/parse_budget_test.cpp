#include "webhook/parse_budget.hpp"

#include <davit/testing/checks.hpp>
#include <davit/text.hpp>

namespace davit::webhook {
namespace {

using test::fails;

std::string list_of(std::size_t count, std::string_view item) {
  return concat("[", join(std::vector(count, item), ","), "]");
}

TEST(CountValues, SkipsStringsAndTakesOnlyTheLargestValueBelowTheLevels) {
  EXPECT_EQ(count_values(R"({"a":"[,\",{","b":[1,2,3]})", 0), 5);
  EXPECT_EQ(count_values("[[1,2],[1,2,3,4],[1]]", 1), 3 + 4);
}

TEST(ParseBudget, RefusesTooManyValuesAndMakesALargeBodyWaitForRoom) {
  ParseBudget budget;
  const os::CancelScope no_wait = os::CancelScope().within({});
  EXPECT_THAT([&] { return budget.reserve(list_of(500'001, "0"), 0, {}); },
              fails(Code::Invalid, "JSON values"));

  const std::string large = list_of(400'000, "0");
  os::Cleanup first = budget.reserve(large, 0, no_wait);
  EXPECT_THAT([&] { return budget.reserve(large, 0, no_wait); }, fails(Code::TimedOut, ""));
  EXPECT_NO_THROW(static_cast<void>(budget.reserve(list_of(1'000, list_of(600, "0")), 1, no_wait)));
  first = {};
  EXPECT_NO_THROW(static_cast<void>(budget.reserve(large, 0, no_wait)));
}

}  // namespace
}  // namespace davit::webhook
