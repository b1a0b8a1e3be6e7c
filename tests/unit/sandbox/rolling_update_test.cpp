#include "sandbox/extensions/warmpool/rolling_update.hpp"

#include "support/random.hpp"

#include <davit/testing/checks.hpp>

#include <regex>

namespace sandbox {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using namespace std::chrono_literals;

// Returns the step for a pool of `replicas`, or 0 if the annotation is malformed.
std::int64_t step_of(std::string_view text, std::int64_t replicas) {
  const auto step = rolling_step({{"metadata", {{"annotations", {{"davit/rolling-update", text}}}}}});
  EXPECT_NE(step.value.has_value(), step.is_malformed()) << text;
  return step.value ? step.value->of(replicas) : 0;
}

/// A pool with one Sandbox for each letter, oldest first. "o" is stale and "n" is up to date, and a capital
/// is Ready. "t" is terminating, and "f" is up to date and has finished.
class DrawnPool {
 public:
  explicit DrawnPool(std::string_view letters) {
    for (const char letter : letters) {
      summaries_.push_back({.created = davit::Time(std::chrono::seconds(summaries_.size())),
                            .terminating = letter == 't',
                            .ready = letter == 'O' || letter == 'N',
                            .finished = letter == 'f',
                            .fingerprint = letter == 'O' || letter == 'o' ? 1U : 2U});
    }
    for (const SandboxSummary& summary : summaries_) sandboxes_.push_back(&summary);
  }

  [[nodiscard]] std::vector<std::size_t> next(std::int64_t min_kept, std::vector<bool> failed = {}) const {
    failed.resize(sandboxes_.size());
    return next_to_roll(sandboxes_, failed, revision_, min_kept);
  }
  [[nodiscard]] bool is_stalled_after(std::chrono::minutes time) const {
    return is_roll_stalled(sandboxes_, revision_, 5min, davit::Time(time));
  }

 private:
  TemplateRevision revision_{.fingerprint = 2};
  std::vector<SandboxSummary> summaries_;
  std::vector<const SandboxSummary*> sandboxes_;
};

TEST(RollingStep, IsANumberOrAPercentageRoundedDownToAtLeastOne) {
  EXPECT_EQ(step_of("2", 10), 2);
  EXPECT_EQ(step_of("20", 10), 20);
  EXPECT_EQ(step_of("25%", 10), 2);
  EXPECT_EQ(step_of("1%", 10), 1);
  EXPECT_EQ(step_of("100%", 10), 10);
  for (const char* text : {"", "%", "0", "0%", "-1", "+1", "150%", "2.5", "2 ", "2%%", "99999999999"})
    EXPECT_EQ(step_of(text, 10), 0) << text;
}

TEST(RollingStep, AcceptsExactlyItsGrammar) {
  const std::regex grammar("0*([1-9][0-9]*|([1-9][0-9]?|100)%)");
  davit::test::Random random;
  for (int i = 0; i < 5000; ++i) {
    const std::string text = random.text({"0", "1", "10", "9", "%", "-", "+", ".", " "}, 4);
    ASSERT_EQ(step_of(text, 100), std::regex_match(text, grammar) ? std::stoi(text) : 0) << text;
  }
}

TEST(RollingUpdate, TakesTheNextStepOnlyAsReplacementsBecomeReady) {
  EXPECT_THAT(DrawnPool("OOOOO").next(3), ElementsAre(4, 3));
  for (const char* waiting : {"OOO", "OOOtt", "OOOnn", "OOnnn"})
    EXPECT_THAT(DrawnPool(waiting).next(3), IsEmpty());
  EXPECT_THAT(DrawnPool("OOONn").next(3), ElementsAre(2));
  EXPECT_THAT(DrawnPool("ONNNN").next(3), ElementsAre(0));
  EXPECT_THAT(DrawnPool("OO").next(-5), ElementsAre(1, 0));
}

TEST(RollingUpdate, ReplacesWhatIsNotReadyFirstAndNoMoreThanAStep) {
  EXPECT_THAT(DrawnPool("ooOOO").next(3), ElementsAre(1, 0));
  EXPECT_THAT(DrawnPool("ooooo").next(3), ElementsAre(4, 3));
  EXPECT_THAT(DrawnPool("oOOOO").next(3, {true}), ElementsAre(4));
}

TEST(RollingUpdate, IsStalledOnceAReplacementHasFailed) {
  EXPECT_FALSE(DrawnPool("OOn").is_stalled_after(4min));
  EXPECT_TRUE(DrawnPool("OOn").is_stalled_after(5min));
  EXPECT_TRUE(DrawnPool("OOf").is_stalled_after(0min));
  EXPECT_FALSE(DrawnPool("NNn").is_stalled_after(5min));
  EXPECT_FALSE(DrawnPool("OoN").is_stalled_after(5min));
}

}  // namespace
}  // namespace sandbox
