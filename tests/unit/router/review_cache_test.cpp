#include "sandbox/router/review_cache.hpp"

#include <davit/testing/checks.hpp>
#include <davit/text.hpp>

namespace sandbox::router {
namespace {

using namespace std::chrono_literals;

class Reviews : public testing::Test {
 protected:
  ReviewCache::Lookup ask(std::string_view token, std::string_view ip = "a", std::string name = "box") {
    return cache.look_up({token, ip}, davit::concat("digest-", std::hash<std::string_view>()(token)),
                         {"team", std::move(name)}, now);
  }
  void review(std::string_view token, Verdict verdict) { cache.finish(ask(token).id, verdict, now); }

  ReviewCache cache{2000};
  ReviewCache::Instant now;
};

TEST_F(Reviews, ConcurrentRequestsShareOneReviewWhoseIdLacksTheToken) {
  const ReviewCache::Lookup first = ask("sesame");
  EXPECT_EQ(first.verdict, Verdict::Pending);
  EXPECT_EQ(first.added, ReviewQueue::NewToken);
  EXPECT_THAT(first.id, testing::Not(testing::HasSubstr("sesame")));
  EXPECT_EQ(ask("sesame").added, std::nullopt);
  EXPECT_EQ(cache.pending(first.id).value().token, "sesame");

  cache.finish(first.id, Verdict::Allowed, now);
  EXPECT_FALSE(cache.pending(first.id));
  EXPECT_EQ(ask("sesame").verdict, Verdict::Allowed);
  EXPECT_EQ(ask("sesame", "a", "other").verdict, Verdict::Pending);
}

TEST_F(Reviews, AnAllowedCallerIsReviewedAgainWithoutWaiting) {
  review("t", Verdict::Allowed);
  now += ReviewCache::renewal_age;
  const ReviewCache::Lookup renewal = ask("t");
  EXPECT_EQ(renewal.verdict, Verdict::Allowed);
  EXPECT_EQ(renewal.added, ReviewQueue::KnownToken);
  cache.finish(renewal.id, Verdict::Forbidden, now);
  EXPECT_EQ(ask("t").verdict, Verdict::Forbidden);
  now += ReviewCache::denied_lifetime;
  EXPECT_EQ(ask("t").verdict, Verdict::Pending);
}

TEST_F(Reviews, AFailedRenewalNeitherEndsNorExtendsAnAllowance) {
  review("t", Verdict::Allowed);
  now += ReviewCache::allowed_lifetime - 1s;
  review("t", Verdict::Unavailable);
  EXPECT_EQ(ask("t").verdict, Verdict::Allowed);
  now += 1s;
  EXPECT_EQ(ask("t").verdict, Verdict::Unavailable);
}

TEST_F(Reviews, OneAddressCannotFillTheQueue) {
  for (std::size_t i = 0; i < ReviewCache::max_pending_per_ip; ++i)
    ASSERT_EQ(ask(davit::concat("made-up-", i)).verdict, Verdict::Pending);
  EXPECT_EQ(ask("one-more").verdict, Verdict::Unavailable);
  EXPECT_EQ(ask("one-more", "b").verdict, Verdict::Pending);
  review("made-up-0", Verdict::Unauthenticated);
  EXPECT_EQ(ask("another").verdict, Verdict::Pending);
}

TEST_F(Reviews, MadeUpTokensNeitherEvictNorDelayAKnownCaller) {
  review("known", Verdict::Allowed);
  for (int i = 0; i < 25'000; ++i) review(davit::concat("denied-", i), Verdict::Unauthenticated);
  std::size_t pending = 0;
  for (int i = 0; i < 2000; ++i) pending += ask(davit::concat("made-up-", i), davit::concat(i)).added ? 1 : 0;
  EXPECT_EQ(pending, ReviewCache::max_pending);
  EXPECT_EQ(ask("known").verdict, Verdict::Allowed);
  EXPECT_EQ(ask("known", "a", "other").added, ReviewQueue::KnownToken);
}

TEST_F(Reviews, OnlySoManyRequestsWait) {
  cache = ReviewCache(2);
  EXPECT_EQ(ask("t").verdict, Verdict::Pending);
  EXPECT_EQ(ask("t").verdict, Verdict::Pending);
  EXPECT_EQ(ask("t").verdict, Verdict::Unavailable);
  review("t", Verdict::Allowed);
  EXPECT_EQ(ask("u").verdict, Verdict::Pending);
}

TEST(TokenReview, ATokenMustBeForOneOfTheAudiences) {
  const auto is_accepted = [](std::string_view status, const std::vector<std::string>& audiences) {
    return !authenticated_user(davit::test::yaml(status).set("user", {{"username", "u"}}), audiences)
                .is_null();
  };
  EXPECT_TRUE(is_accepted("{authenticated: true}", {}));
  EXPECT_TRUE(is_accepted("{authenticated: true, audiences: [x, b]}", {"a", "b"}));
  EXPECT_FALSE(is_accepted("{authenticated: true, audiences: [x]}", {"a"}));
  EXPECT_FALSE(is_accepted("{authenticated: true}", {"a"}));
  EXPECT_FALSE(is_accepted("{audiences: [a]}", {"a"}));
}

}  // namespace
}  // namespace sandbox::router
