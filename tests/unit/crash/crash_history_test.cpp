#include "crash/crash_history.hpp"

#include "support/random.hpp"

#include <davit/testing/checks.hpp>
#include <davit/testing/scratch.hpp>
#include <davit/text.hpp>

namespace davit::crash {
namespace {

// Returns a line as the crash handler writes it.
std::string line(int minute, std::string_view name = "a", std::string_view version = "1") {
  return concat(R"({"time":"2030-01-01T00:)", 10 + minute,
                R"(:00.000Z","format":"1","fingerprint":"f","controller":"c","name":")", name,
                R"(","objectVersion":")", version, "\"}\n");
}

class CrashHistoryTest : public testing::Test {
 protected:
  CrashHistory with(const std::string& lines) { return CrashHistory(directory.write("crashes", lines)); }
  CrashHistory reopened() { return CrashHistory(directory.path("crashes")); }

  const test::Scratch directory;
  const CrashHistory::CrashKey a{"f", "c", {"", "a"}};
};

TEST_F(CrashHistoryTest, ThreeCrashesMustFallWithinTenMinutes) {
  EXPECT_TRUE(with(line(0) + line(5) + line(10)).is_quarantined("f"));
  EXPECT_FALSE(reopened().is_quarantined("other"));
  EXPECT_FALSE(with(line(0) + line(5) + line(11)).is_quarantined("f"));
  EXPECT_TRUE(with(line(0) + line(5) + line(11) + line(12)).is_quarantined("f"));
  reopened().lift_quarantine("f");
  EXPECT_EQ(reopened().crashes_of("f").size(), 2);
  reopened().keep_only({"other"});
  EXPECT_TRUE(reopened().empty());
}

TEST_F(CrashHistoryTest, AKeyIsQuarantinedAtTheVersionOfItsSecondCrashUntilItIsCleared) {
  EXPECT_FALSE(with(line(0) + line(1, "b")).is_key_quarantined(a, "1"));
  EXPECT_TRUE(with(line(0) + line(30, "a", "2")).is_key_quarantined(a, "2"));
  EXPECT_FALSE(reopened().is_key_quarantined(a, "3"));
  reopened().clear_key(a);
  EXPECT_FALSE(reopened().is_key_quarantined(a, "2"));
  EXPECT_EQ(reopened().crashes_of("f").size(), 2);
}

TEST_F(CrashHistoryTest, ADamagedLineCostsOnlyItself) {
  test::Random random;
  for (int round = 0; round < 200; ++round) {
    ASSERT_GE(with(line(0) + random.damage(line(1)) + "\n" + line(2)).crashes_of("f").size(), 2);
  }
}

}  // namespace
}  // namespace davit::crash
