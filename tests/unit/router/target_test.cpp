#include "sandbox/router/target.hpp"

#include "support/random.hpp"

#include <davit/names.hpp>
#include <davit/testing/checks.hpp>
#include <davit/text.hpp>

namespace sandbox::router {
namespace {

// Returns the target as "NAMESPACE/NAME:PORT", or the detail of its error.
std::string outcome_of(const RoutingHeaders& headers) {
  const auto parsed = parse_target(headers);
  if (const auto* bad = std::get_if<BadHeader>(&parsed)) return std::string(bad->detail);
  const auto& target = std::get<Target>(parsed);
  return davit::concat(tag_of(target.sandbox), ":", target.port);
}

TEST(Target, HasADefaultNamespaceAndPort) {
  EXPECT_EQ(outcome_of({.id = {"a"}}), "default/a:8888");
  EXPECT_EQ(outcome_of({.id = {"a-1"}, .ns = {"b"}, .port = {"65535"}}), "b/a-1:65535");
  EXPECT_EQ(outcome_of({}), "X-Sandbox-ID header is required.");
}

TEST(Target, NamesMustBeDnsLabels) {
  const std::string too_long(64, 'a');
  for (const std::string_view name : {"A", "a.b", "-a", "a-", "a/b", "..", "a b", "a,a", too_long.c_str()}) {
    EXPECT_EQ(outcome_of({.id = {name}}), "Invalid sandbox ID format.") << name;
    EXPECT_EQ(outcome_of({.id = {"a"}, .ns = {name}}), "Invalid namespace format.") << name;
  }
}

TEST(Target, APortIsADecimalNumberInRange) {
  for (const std::string_view port : {"0", "65536", "-1", "+80", "80a", "0x50", "8 0", "4294967376"})
    EXPECT_EQ(outcome_of({.id = {"a"}, .port = {port}}), "Invalid port format.") << port;
}

TEST(Target, APodIpMustBeAPlainAddress) {
  for (const std::string_view ip : {"192.0.2.1", "2001:db8::1", "::ffff:192.0.2.1"})
    EXPECT_EQ(outcome_of({.id = {"a"}, .pod_ip = {ip}}), "default/a:8888") << ip;
  for (const std::string_view ip : std::initializer_list<std::string_view>{
           "host", "192.0.2", "192.0.2.1:80", "[2001:db8::1]", "fe80::1%eth0", {"192.0.2.1\0a", 11}})
    EXPECT_EQ(outcome_of({.id = {"a"}, .pod_ip = {ip}}), "Invalid target IP address.") << ip;
}

TEST(Target, ARepeatedHeaderIsRejectedEvenIfItsFirstValueIsEmpty) {
  const Header repeated{"", true};
  EXPECT_EQ(outcome_of({.id = repeated}), "Invalid sandbox ID format.");
  EXPECT_EQ(outcome_of({.id = {"a"}, .ns = repeated}), "Invalid namespace format.");
  EXPECT_EQ(outcome_of({.id = {"a"}, .port = repeated}), "Invalid port format.");
  EXPECT_EQ(outcome_of({.id = {"a"}, .pod_ip = repeated}), "Invalid target IP address.");
  EXPECT_EQ(outcome_of({.id = {"a"}, .uid = repeated}), "Invalid sandbox UID format.");
}

TEST(Target, WhateverIsAcceptedIsSafeInAPathAndSurvivesItsTag) {
  davit::test::Random random;
  int accepted = 0;
  for (int round = 0; round < 2000; ++round) {
    const std::vector<std::string_view> pieces{"a", "a", "0", "z9", "-", ".", "/", "%2f", "A", "\xff"};
    const std::string id = random.text(pieces, 3);
    const std::string ns = random.text(pieces, 3);
    const auto parsed = parse_target({.id = {id}, .ns = {ns}});
    const auto* target = std::get_if<Target>(&parsed);
    if (target == nullptr) continue;
    ++accepted;
    EXPECT_THAT(tag_of(target->sandbox), testing::MatchesRegex("[-a-z0-9]+/[-a-z0-9]+"));
    EXPECT_EQ(sandbox_of_tag(tag_of(target->sandbox)), target->sandbox);
  }
  EXPECT_GT(accepted, 20);
}

TEST(BearerToken, IsTakenOnlyFromOneWellFormedHeader) {
  EXPECT_EQ(bearer_token({"Bearer a.b-c"}), "a.b-c");
  EXPECT_EQ(bearer_token({"bEARER   a"}), "a");
  EXPECT_EQ(bearer_token({"Bearer a", true}), "");
  const std::string too_long = "Bearer " + std::string(20'000, 'a');
  for (const std::string_view value :
       {"", "Bearer", "Bearer ", "Bearera", "Basic a", "Bearer a b", "Bearer \xff", too_long.c_str()})
    EXPECT_EQ(bearer_token({value}), "") << value;
}

}  // namespace
}  // namespace sandbox::router
