#include "harnesses.hpp"
#include "support/random.hpp"

#include <davit/testing/checks.hpp>

namespace davit::test {
namespace {

void run_or_refuse(const Harness& harness, const std::string& input) {
  try {
    harness.run(input);
  } catch (const Error& error) {
    EXPECT_STRNE(error.what(), "");
  }
}

TEST(FuzzHarnesses, EachAcceptsItsSeedAndSurvivesDamageToIt) {
  Random random;
  for (const Harness& harness : harnesses()) {
    EXPECT_NO_THROW(harness.run(harness.seed)) << harness.name;
    for (int round = 0; round < 100; ++round) {
      const std::string input = random.damage(std::string(harness.seed));
      EXPECT_NO_THROW(run_or_refuse(harness, input)) << harness.name << ": " << input;
    }
  }
}

}  // namespace
}  // namespace davit::test
