#include "sandbox/core/backoff.hpp"

#include <davit/testing/checks.hpp>

namespace sandbox {
namespace {

using namespace std::chrono_literals;

TEST(Backoff, GrowsWithTheRejectedWritesOfANamespaceAndShrinksWhenTheyEnd) {
  const davit::Error quota("exceeded quota", {{"code", 403}});
  EXPECT_EQ(retry_delay(quota, 0, 1), 250ms);
  EXPECT_EQ(retry_delay(quota, 0, 300), 1min);
  EXPECT_EQ(retry_delay(davit::Error("down", {{"code", 500}}), 0, 300), 100ms);

  Backoff backoff;
  const auto next_delay = [&](std::string_view ns) {
    Retry retry;
    backoff.schedule(retry, ns, quota);
    return retry.at - Clock::now();
  };
  std::vector<Retry> waiting(200);
  for (Retry& retry : waiting) backoff.schedule(retry, "full", quota);
  EXPECT_GT(next_delay("full"), 40s);
  EXPECT_LT(next_delay("other"), 1s);
  waiting.clear();
  EXPECT_LT(next_delay("full"), 1s);
}

}  // namespace
}  // namespace sandbox
