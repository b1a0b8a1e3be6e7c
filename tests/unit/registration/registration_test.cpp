#include "registration/claim.hpp"
#include "registration/timing.hpp"

#include <davit/testing/checks.hpp>
#include <davit/text.hpp>

namespace davit::registration {
namespace {

using namespace std::chrono_literals;
using test::yaml;

webhook::Registration with_one_webhook() {
  return {.host = "h", .webhooks = {{"a.example.com", "/a", true, Json::object()}}};
}

TEST(Claim, IsBeatenOnlyByOtherContentFromALaterProcessOfTheSameHost) {
  const Time start = parse_time("2030-01-01T00:00:00Z");
  const webhook::Registration ours = with_one_webhook();
  webhook::Registration other = with_hook(on_pods, false);
  const auto beats = [&](const webhook::Registration& theirs, Time at) {
    Json object;
    Claim(theirs, at).stamp(object);
    return Claim(ours, start).is_beaten_on(object);
  };
  EXPECT_TRUE(beats(other, start + 1us));
  EXPECT_FALSE(beats(other, start - 1us));
  EXPECT_FALSE(beats(ours, start + 1h));
  other.host = "another";
  EXPECT_FALSE(beats(other, start + 1h));
  EXPECT_FALSE(Claim(ours, start).is_beaten_on(yaml("metadata: {annotations: {davit/claim: h}}")));
}

TEST(Challenge, SucceedsOnlyWhenItGoesUnanswered) {
  const Claim winner(with_one_webhook(), now());
  Json object;
  winner.stamp(object);
  const Json unchallenged = object;
  const os::Instant start = os::Clock::now();
  Challenge challenge(30s);

  EXPECT_FALSE(challenge.press(object, start));
  EXPECT_FALSE(challenge.press(object, start + 29s));
  EXPECT_EQ(object, unchallenged);
  EXPECT_FALSE(challenge.press(object, start + 30s));
  EXPECT_NE(object, unchallenged);
  winner.stamp(object);
  EXPECT_FALSE(challenge.press(object, start + 70s));
  EXPECT_EQ(object, unchallenged);

  EXPECT_FALSE(challenge.press(object, start + 100s));
  EXPECT_FALSE(challenge.press(object, start + 101s));
  EXPECT_FALSE(challenge.press(object, start + 130s));
  EXPECT_TRUE(challenge.press(object, start + 131s));
}

TEST(StewardTiming, HasTheDocumentedDefaults) {
  const StewardTiming timing;
  EXPECT_EQ(timing.read_files, 10s);
  EXPECT_EQ(timing.check_secret, 12h);
  EXPECT_EQ(timing.linger, 5min);
  EXPECT_EQ(timing.challenge, 30s);
  EXPECT_EQ(timing.respect_removal, 10min);
}

}  // namespace
}  // namespace davit::registration
