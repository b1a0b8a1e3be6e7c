#include "sandbox/router/metrics.hpp"

#include <davit/testing/checks.hpp>

#include <set>

namespace sandbox::router {
namespace {

TEST(Labels, ComeFromAFixedSet) {
  EXPECT_EQ(method_label("POST"), "POST");
  EXPECT_EQ(method_label("post"), "other");
  EXPECT_EQ(code_label(502), "502");
  EXPECT_EQ(code_label(418), "4xx");
  EXPECT_EQ(code_label(0), "499");
  std::set<std::string_view> codes;
  for (int status = -1; status <= 1000; ++status) codes.insert(code_label(status));
  EXPECT_LT(codes.size(), 30);
}

}  // namespace
}  // namespace sandbox::router
