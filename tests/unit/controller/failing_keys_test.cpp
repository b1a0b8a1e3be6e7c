#include "controller/failing_keys.hpp"

#include <davit/text.hpp>

#include <gmock/gmock.h>

namespace davit::controller {
namespace {

using namespace std::chrono_literals;

class Failing : public testing::Test {
 protected:
  using Outcome = Result::Kind;

  void finish(Outcome outcome, const std::string& name = "a", const std::string& error = "broken") {
    keys.note({.key = {"ns", name}}, {.kind = outcome, .message = error}, now);
  }
  void requeue(Cause::Kind cause, os::Duration delay = 1s) {
    keys.note({.key = {"ns", "a"}, .cause = {cause}}, {Outcome::RequeueAfter, delay}, now);
  }
  [[nodiscard]] std::size_t total() const { return keys.list(0, now).total; }
  [[nodiscard]] FailingKeys::Failure first() const { return keys.list(1, now).failures.at(0); }
  bool take_warning(const std::string& name = "a") { return keys.take_warning({"ns", name}, now); }

  FailingKeys keys{1000s};
  const os::Instant start = os::Clock::now();
  os::Instant now = start;
};

TEST_F(Failing, AKeyIsListedWithItsLatestErrorSinceItsFirstUntilItSucceeds) {
  finish(Outcome::Error);
  now += 1s;
  finish(Outcome::Conflict);
  finish(Outcome::Error, "a", "still broken");
  EXPECT_EQ(first().error, "still broken");
  EXPECT_EQ(first().since, start);
  EXPECT_EQ(first().count, 2);
  finish(Outcome::Done);
  finish(Outcome::Conflict);
  EXPECT_EQ(total(), 0);
}

TEST_F(Failing, AKeyKeepsFailingAfterEnoughFailuresAndTimeOrATerminalError) {
  for (int i = 0; i < 10; ++i) finish(Outcome::Error);
  finish(Outcome::Error, "slow");
  EXPECT_FALSE(take_warning());
  now += FailingKeys::persistent_time;
  EXPECT_TRUE(take_warning());
  EXPECT_FALSE(take_warning("slow"));
  finish(Outcome::TerminalError, "hopeless");
  EXPECT_TRUE(take_warning("hopeless"));
}

TEST_F(Failing, AKeyThatSchedulesItsOwnRetriesIsListedUntilOneSucceeds) {
  finish(Outcome::Error);
  requeue(Cause::Kind::Retry);
  EXPECT_EQ(total(), 0);
  now += 1s;
  finish(Outcome::Error);
  requeue(Cause::Kind::Retry);
  requeue(Cause::Kind::Changed);
  EXPECT_EQ(first().since, start);
  requeue(Cause::Kind::Requeue);
  EXPECT_EQ(total(), 0);
}

TEST_F(Failing, ARequeueForMuchLaterEndsAFailure) {
  for (int i = 0; i < 2; ++i) {
    finish(Outcome::Error);
    requeue(Cause::Kind::Retry);
  }
  ASSERT_EQ(total(), 1);
  requeue(Cause::Kind::Changed, 8h);
  EXPECT_EQ(total(), 0);
}

TEST_F(Failing, KeysAndErrorsAreBoundedAndTheOldestAreListed) {
  for (std::size_t i = 0; i < 2 * FailingKeys::most_keys; ++i, now += 1ms)
    finish(Outcome::Error, concat(9999 - i), std::string(10'000, 'x'));
  EXPECT_EQ(total(), FailingKeys::most_keys);
  EXPECT_EQ(keys.list(20, now).failures.size(), 20);
  EXPECT_EQ(first().key.name, "9999");
  EXPECT_EQ(first().error.size(), FailingKeys::max_error_bytes);
}

TEST_F(Failing, WarningsAreThrottledForEachKeyAndForAll) {
  const auto warnings = [&] {
    std::size_t count = 0;
    for (int i = 0; i < 30; ++i) count += take_warning(concat(i)) ? 1U : 0U;
    return count;
  };
  for (int i = 0; i < 30; ++i) finish(Outcome::TerminalError, concat(i));
  EXPECT_EQ(warnings(), 20);
  EXPECT_EQ(warnings(), 0);
  now += 1min;
  EXPECT_EQ(warnings(), 10);
  now += 1min;
  EXPECT_EQ(warnings(), 0);
  now = start + FailingKeys::warning_interval;
  EXPECT_EQ(warnings(), 20);
}

}  // namespace
}  // namespace davit::controller
