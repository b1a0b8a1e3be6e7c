#include "sandbox/router/scoped_token.hpp"

#include "support/random.hpp"
#include "support/scoped_token.hpp"

#include <davit/testing/checks.hpp>

namespace sandbox::router {
namespace {

using davit::test::scoped_token;
using davit::test::sign_payload;

constexpr std::string_view secret = "0123456789abcdef0123456789abcdef";

// This token was made with Python's hmac and base64 modules.
constexpr std::string_view known_token =
    "v1.eyJucyI6InRlYW0iLCJuYW1lIjoiYm94IiwiZXhwIjoyMDAwMDAwMDAwfQ.QQD0BIdySy_p3TAI6Z-DW5Ym5NGaNify_UFl8wF-"
    "FaA";

TEST(ScopedToken, AllowsOneSandboxUntilItsExpiry) {
  const auto scope = verify_scoped_token(known_token, secret);
  ASSERT_TRUE(scope);
  const davit::Time expiry{std::chrono::seconds(2'000'000'000)};
  const davit::Time before = expiry - std::chrono::microseconds(1);
  EXPECT_EQ(verdict_for(*scope, {"team", "box"}, before), Verdict::Allowed);
  EXPECT_EQ(verdict_for(*scope, {"team", "other"}, before), Verdict::Forbidden);
  EXPECT_EQ(verdict_for(*scope, {"other", "box"}, before), Verdict::Forbidden);
  EXPECT_EQ(verdict_for(*scope, {"team", "box"}, expiry), Verdict::Unauthenticated);
  EXPECT_EQ(verdict_for(*scope, {"team", "other"}, expiry), Verdict::Unauthenticated);
}

TEST(ScopedToken, AnyChangeOfTheTokenOrTheSecretInvalidatesIt) {
  EXPECT_FALSE(verify_scoped_token(known_token, "0123456789abcdef0123456789abcdeF"));
  EXPECT_FALSE(verify_scoped_token(std::string(known_token) + "=", secret));
  for (std::size_t size = 0; size < known_token.size(); ++size)
    EXPECT_FALSE(verify_scoped_token(known_token.substr(0, size), secret)) << size;
  davit::test::Random random;
  for (int round = 0; round < 2000; ++round) {
    const std::string damaged = random.damage(std::string(known_token));
    EXPECT_EQ(verify_scoped_token(damaged, secret).has_value(), damaged == known_token) << damaged;
  }
}

TEST(ScopedToken, ASignedPayloadMustHaveEveryClaim) {
  for (const std::string_view claims :
       {"{name: b, exp: 1}", "{ns: a, exp: 1}", "{ns: a, name: b}", "{ns: a, name: b, exp: '1'}",
        "{ns: '', name: b, exp: 1}", "{ns: a, name: [b], exp: 1}", "[]"})
    EXPECT_FALSE(verify_scoped_token(scoped_token(davit::test::yaml(claims), secret), secret)) << claims;
  for (const std::string_view payload : {"", "e", "e30=", "!!!!"})
    EXPECT_FALSE(verify_scoped_token(sign_payload(payload, secret), secret)) << payload;
}

TEST(ScopedToken, AnySignedScopeIsReadBack) {
  davit::test::Random random;
  for (int round = 0; round < 500; ++round) {
    // These characters make the digits in which URL base64 differs from the standard one.
    const davit::Key sandbox{"n" + random.text({"?", ">", "~", "a"}, 6), "s" + random.text({"?", "~"}, 6)};
    const std::int64_t expiry = random.integer();
    const auto scope = verify_scoped_token(
        scoped_token({{"ns", sandbox.ns}, {"name", sandbox.name}, {"exp", expiry}}, secret), secret);
    ASSERT_TRUE(scope) << sandbox.to_string();
    EXPECT_EQ(scope->sandbox, sandbox);
    EXPECT_EQ(verdict_for(*scope, sandbox, davit::Time()) == Verdict::Allowed, expiry > 0);
  }
}

TEST(ScopedToken, TheSecretIsTheFileWithoutWhatEditorsAdd) {
  EXPECT_EQ(secret_in(davit::concat("\xEF\xBB\xBF ", secret, "\r\n\r\n")), secret);
  EXPECT_EQ(davit::test::refusal([] { secret_in(davit::concat(secret.substr(1), "\n\n")); }),
            "the secret must have at least 32 bytes");
}

}  // namespace
}  // namespace sandbox::router
