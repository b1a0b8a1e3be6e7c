#include <davit/address.hpp>
#include <davit/condition_error.hpp>
#include <davit/json.hpp>
#include <davit/requeue.hpp>
#include <davit/setup.hpp>
#include <davit/text.hpp>
#include <davit/write_debouncer.hpp>

#include <gmock/gmock.h>

namespace davit {
namespace {

using namespace std::chrono_literals;

TEST(ParsePort, AcceptsEveryPortAndNothingElse) {
  for (int port = 1; port <= 65535; ++port) ASSERT_EQ(parse_port(std::to_string(port)), port);
  for (const char* text :
       {"", "0", "65536", "-1", "+80", " 80", "80 ", "0x50", "8e1", "18446744073709551696"})
    EXPECT_EQ(parse_port(text), std::nullopt) << text;
}

TEST(SplitHostPort, SplitsAtTheLastColonAndAcceptsPortZero) {
  const auto split = [](std::string_view text) {
    const auto parts = split_host_port(text);
    return parts ? concat(parts->host, parts->bracketed ? " in brackets " : " ", parts->port) : "invalid";
  };
  EXPECT_EQ(split(":8080"), " 8080");
  EXPECT_EQ(split("localhost:0"), "localhost 0");
  EXPECT_EQ(split("[::1]:443"), "::1 in brackets 443");
  for (const char* text : {"", "8080", "a:", "a:65536", "[::1]"}) EXPECT_EQ(split(text), "invalid") << text;
}

TEST(EscapeForYaml, EscapesWhatYamlForbidsAndKeepsTheValue) {
  const std::string value = "a\x7F\u0085\u00A0\u2028\u2029\uFEFF\uFFFE\uFFFF\U0001F600";
  const std::string escaped = escape_for_yaml(concat("\"", value, "\""));
  EXPECT_EQ(escaped, "\"a\\u007f\\u0085\u00A0\\u2028\\u2029\\ufeff\\ufffe\\uffff\U0001F600\"");
  EXPECT_EQ(Json::parse(escaped), value);
  EXPECT_EQ(escape_for_yaml("\xC2"), "\xC2");
}

TEST(ConditionError, KeepsItsOwnCopyOfTheReason) {
  std::string reason = "InvalidSpec";
  const ConditionError error(reason, "spec.size is negative");
  reason.assign(100, 'x');
  EXPECT_EQ(error.reason(), "InvalidSpec");
  EXPECT_STREQ(error.what(), "spec.size is negative");
}

TEST(RequeueIfNotFound, HidesNotFoundAndNoOtherError) {
  const auto failing_with = [](std::string_view reason) {
    return requeue_if_not_found([&]() -> Result { throw Error("failed", {{"reason", reason}}); });
  };
  EXPECT_EQ(failing_with("NotFound").requeue_after, 1s);
  EXPECT_EQ(failing_with("NotFound").error, std::nullopt);
  EXPECT_THROW(failing_with("Forbidden"), Error);
  EXPECT_EQ(requeue_if_not_found([] { return failed("no"); }).error, "no");
}

TEST(WriteDebouncer, DefersForOneSecondOrForFifteenUnderABacklog) {
  const WriteDebouncer::Clock::time_point start;
  WriteDebouncer debouncer;
  EXPECT_EQ(debouncer.remaining(false, start), 1s);
  EXPECT_EQ(debouncer.remaining(false, start + 1s), std::nullopt);
  EXPECT_EQ(debouncer.remaining(true, start + 1s), 1s);
  EXPECT_EQ(debouncer.remaining(true, start + 14500ms), 500ms);
  EXPECT_EQ(debouncer.remaining(true, start + 15s), std::nullopt);
  debouncer.reset();
  EXPECT_FALSE(debouncer.is_deferring());
  EXPECT_EQ(debouncer.remaining(false, start + 15s), 1s);
  EXPECT_EQ(WriteDebouncer(0s).remaining(false), std::nullopt);
}

TEST(ControllerOptions, TakeTheirWorkersFromSettings) {
  EXPECT_EQ(ControllerOptions::from_settings({{"workers", 7}}).workers, 7);
  EXPECT_EQ(ControllerOptions::from_settings(Json::object()).workers, 1);
}

}  // namespace
}  // namespace davit
