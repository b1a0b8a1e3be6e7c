#include "support/random.hpp"

#include <davit/names.hpp>
#include <davit/quantity.hpp>
#include <davit/selector.hpp>
#include <davit/testing/checks.hpp>
#include <davit/text.hpp>
#include <davit/time.hpp>

#include <limits>

namespace davit::test {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;
using Pairs = std::initializer_list<std::pair<const char*, const char*>>;

constexpr std::int64_t largest = std::numeric_limits<std::int64_t>::max();

// Any random string that `parse` accepts must print as a string that parses to the same value.
template <class Parse, class Print>
void expect_stable(const std::vector<std::string_view>& pieces, const Parse& parse, const Print& print) {
  Random random;
  int accepted = 0;
  for (int i = 0; i < 5000; ++i) {
    const std::string text = random.text(pieces, 6);
    std::string printed;
    try {
      printed = print(parse(text));
    } catch (const Error& error) {
      ASSERT_EQ(error.code(), Code::Invalid) << text;
      continue;
    }
    ++accepted;
    ASSERT_EQ(print(parse(printed)), printed) << text;
  }
  EXPECT_GT(accepted, 100);
}

TEST(Quantity, PrintsTheCanonicalForm) {
  for (const auto& [text, canonical] : Pairs{{"1000M", "1G"},
                                             {"1024Mi", "1Gi"},
                                             {"1.5Gi", "1536Mi"},
                                             {"0.5", "500m"},
                                             {"1.08", "1080m"},
                                             {".001Ki", "1024m"},
                                             {"3.001n", "4n"},
                                             {"-3.001n", "-4n"},
                                             {"1.G", "1G"},
                                             {"1e3", "1e3"},
                                             {"1E-4", "100e-6"},
                                             {"+0.5Ki", "512"},
                                             {"-0Gi", "0"},
                                             {"1000E", "1000E"},
                                             {"1e-4000000000", "1e-9"},
                                             {"0e4000000000", "0"}}) {
    EXPECT_EQ(Quantity::parse(text).to_string(), canonical) << text;
  }
}

TEST(Quantity, TellsExaFromAnExponent) {
  EXPECT_EQ(Quantity::parse("1E").as_int(), 1'000'000'000'000'000'000);
  EXPECT_EQ(Quantity::parse("1E3").as_int(), 1000);
}

TEST(Quantity, RoundsAwayFromZeroAndSaturates) {
  EXPECT_EQ(Quantity::parse("100m").as_int(), 1);
  EXPECT_EQ(Quantity::parse("-100m").as_int(), -1);
  EXPECT_EQ(Quantity::parse("1500001n").as_milli(), 2);
  EXPECT_EQ(Quantity::parse("100E").as_int(), largest);
  EXPECT_EQ(Quantity::parse("9Ei"), Quantity(largest));
  EXPECT_EQ(Quantity::parse("99999999999999999999999Ei"), Quantity(largest));
}

TEST(Quantity, ComparesAndAddsExactly) {
  EXPECT_EQ(Quantity::parse("1Ki"), Quantity::parse("1.024k"));
  EXPECT_LT(Quantity::parse("9007199254740992"), Quantity::parse("9007199254740992.000000001"));
  EXPECT_EQ(Quantity::parse("0.1") + Quantity::parse("0.2"), Quantity::parse("0.3"));
  EXPECT_EQ((Quantity() + Quantity::parse("1Gi") - Quantity::parse("1536Mi")).to_string(), "-512Mi");
}

TEST(Quantity, ReadsJsonStringsAndNumbers) {
  EXPECT_EQ(Quantity::from_json("2k"), Quantity::from_json(2000));
  EXPECT_EQ(Quantity::from_json(0.1).to_string(), "100m");
  EXPECT_THAT(refusal([] { Quantity::from_json(nullptr); }), HasSubstr("string or a number"));
}

TEST(Quantity, RefusesBadText) {
  for (const char* text :
       {"", "1K", "1mi", "1KiB", "1i", "1.1.M", "3e-", "1 Gi", " 1", "1 ", "Gi", "--1", "1e+-3"}) {
    EXPECT_THAT(refusal([&] { Quantity::parse(text); }), HasSubstr(quote(text) + " is not a quantity"));
  }
  EXPECT_THAT(refusal([] { Quantity::parse("1e28"); }), HasSubstr("too large"));
  EXPECT_THAT(refusal([] { Quantity::parse("1e4000000000"); }), HasSubstr("too large"));
  EXPECT_THAT(refusal([] { Quantity::parse("9e27") + Quantity::parse("1e27"); }), HasSubstr("too large"));
}

TEST(Quantity, ReadsBackWhatItPrints) {
  Random random;
  for (int i = 0; i < 2000; ++i) {
    const std::string number = concat(random.integer() / 1000, ".", random.below(1000));
    const Quantity value = Quantity::parse(number + random.text({"n", "m", "k", "Ki", "Gi", "e-7", "e5"}, 1));
    ASSERT_EQ(Quantity::parse(value.to_string()), value) << value.to_string();
  }
  expect_stable({"0", "1", "25", "999999999", ".", "-", "e", "E", "m", "Mi"}, Quantity::parse,
                [](const Quantity& value) { return (Quantity(1) + value - Quantity(1)).to_string(); });
}

TEST(Duration, ReadsGosForms) {
  EXPECT_EQ(parse_duration("1h30m"), 5400s);
  EXPECT_EQ(parse_duration("1.5h"), 5400s);
  EXPECT_EQ(parse_duration(".5s"), 500ms);
  EXPECT_EQ(parse_duration("-1m"), -60s);
  EXPECT_EQ(parse_duration("0"), 0s);
  EXPECT_EQ(parse_duration("+1us1\u00B5s1\u03BCs1.9ns"), 3001ns);
  EXPECT_EQ(parse_duration("2562047h47m16.854775807s"), std::chrono::nanoseconds::max());
  EXPECT_EQ(parse_duration("-2562047h47m16.854775808s"), std::chrono::nanoseconds::min());
}

TEST(Duration, PrintsAsGoDoes) {
  EXPECT_EQ(format_duration(90s), "1m30s");
  EXPECT_EQ(format_duration(1h), "1h0m0s");
  EXPECT_EQ(format_duration(250ms), "250ms");
  EXPECT_EQ(format_duration(0s), "0s");
  EXPECT_EQ(format_duration(-1050ns), "-1.05\u00B5s");
}

TEST(Duration, RefusesBadText) {
  for (const char* text : {"", "10", "1d", "1H", "1 s", "s", ".s", "-", "1s2", "1h-1m"}) {
    EXPECT_THAT(refusal([&] { parse_duration(text); }), HasSubstr(quote(text) + " is not a duration"));
  }
  for (const char* text : {"2562048h", "2562047h47m16.854775808s", "99999999999999999999ns"}) {
    EXPECT_THAT(refusal([&] { parse_duration(text); }), HasSubstr("longest duration"));
  }
}

TEST(Duration, ReadsBackWhatItPrints) {
  Random random;
  for (int i = 0; i < 2000; ++i) {
    const std::chrono::nanoseconds value(random.integer());
    ASSERT_EQ(parse_duration(format_duration(value)).count(), value.count());
  }
  expect_stable({"0", "7", "999999", ".", "-", "h", "m", "s", "ns"}, parse_duration, format_duration);
}

TEST(Time, ReadsAnyOffsetAndWritesUtcSeconds) {
  EXPECT_EQ(parse_time("2001-09-09T01:46:40Z").time_since_epoch(), 1'000'000'000s);
  for (const auto& [text, utc] : Pairs{{"2024-02-29T23:30:00-01:00", "2024-03-01T00:30:00Z"},
                                       {"2024-01-01T05:00:00.999999999+05:45", "2023-12-31T23:15:00Z"},
                                       {"1969-12-31T23:59:59.5Z", "1969-12-31T23:59:59Z"},
                                       {"0001-01-01T00:00:00Z", "0001-01-01T00:00:00Z"},
                                       {"9999-12-31T23:59:59-10:00", "9999-12-31T23:59:59Z"}}) {
    EXPECT_EQ(format_time(parse_time(text)), utc);
  }
}

TEST(Time, WritesAMicroTimeWithExactlySixDigits) {
  for (const auto& [fraction, written] :
       Pairs{{"", ".000000"}, {".123", ".123000"}, {".123456789", ".123456"}}) {
    EXPECT_EQ(format_micro_time(parse_time(concat("2024-03-01T00:30:00", fraction, "Z"))),
              concat("2024-03-01T00:30:00", written, "Z"));
  }
}

TEST(Time, RefusesBadText) {
  for (const char* text :
       {"", "2024-03-01T00:30:00", "2024-03-01", "2024-03-01 00:30:00Z", "2023-02-29T00:00:00Z",
        "2024-03-01T24:00:00Z", "2024-03-01T00:30:00.Z", "2024-03-01T00:30:00+0100",
        "2024-03-01T00:30:00+01:60", "2024-03-01T00:30:00Zx"}) {
    EXPECT_THAT(refusal([&] { parse_time(text); }), HasSubstr(quote(text) + " is not an RFC 3339 time"));
  }
}

TEST(Time, ReadsBackWhatItPrints) {
  Random random;
  for (int i = 0; i < 2000; ++i) {
    const Time time{std::chrono::microseconds(random.integer() / 200)};
    ASSERT_EQ(parse_time(format_micro_time(time)), time) << format_micro_time(time);
  }
}

TEST(Names, FollowTheApiServersRules) {
  EXPECT_TRUE(is_dns_label("0-a"));
  EXPECT_TRUE(is_dns_label(std::string(63, 'a')));
  EXPECT_FALSE(is_dns_label(std::string(64, 'a')));
  for (const char* bad : {"", "-a", "a-", "A", "a_b", "a.b"}) EXPECT_FALSE(is_dns_label(bad)) << bad;

  EXPECT_TRUE(is_dns_subdomain(std::string(251, 'a') + ".b"));
  EXPECT_FALSE(is_dns_subdomain(std::string(252, 'a') + ".b"));
  for (const char* bad : {"", ".a", "a.", "a..b", "a-.b", "a.B"}) EXPECT_FALSE(is_dns_subdomain(bad)) << bad;

  EXPECT_TRUE(is_label_key("example.com/A_b.c-d"));
  for (const char* bad : {"", "/a", "a/", "A/b", "a/b/c", "_a"}) EXPECT_FALSE(is_label_key(bad)) << bad;

  EXPECT_TRUE(is_label_value(""));
  EXPECT_FALSE(is_label_value(std::string(64, 'a')));
  for (const char* bad : {"-1", "a.", "a/b", "a b", "\u00E9"}) EXPECT_FALSE(is_label_value(bad)) << bad;
}

TEST(Selector, MatchesLabels) {
  const Json labels{{"a", "1"}, {"e", ""}};
  for (const char* text :
       {"", "a", "e=", "!b", "b!=1", "b notin (1)", "a in (1,2)", "a>0", "a<2", " a == 1 , e in () "}) {
    EXPECT_TRUE(Selector::parse(text).matches(labels)) << text;
  }
  for (const char* text : {"b=", "!e", "a!=1", "a,b", "a notin (2,1)", "a>1", "a<1", "e<1", "b<1"}) {
    EXPECT_FALSE(Selector::parse(text).matches(labels)) << text;
  }
}

TEST(Selector, NamesTheFaultInBadText) {
  for (const auto& [text, fault] : Pairs{{"!a=1", "expected a comma"},
                                         {"a==1==2", "expected a comma"},
                                         {"a<x", "\"x\" is not an integer"},
                                         {"a in 1", "expected \"(\""},
                                         {"a in (1", "at the end"},
                                         {"a b", "expected an operator"},
                                         {"a,", "expected a key"},
                                         {"a=-1", "\"-1\" is not a label value"},
                                         {"x/y/z=1", "\"x/y/z\" is not a label key"}}) {
    EXPECT_THAT(refusal([&] { Selector::parse(text); }), HasSubstr(fault)) << text;
  }
}

TEST(Selector, ReadsTheObjectForm) {
  const Selector selector = Selector::from_json(yaml(R"(
      matchLabels: {a: "1"}
      matchExpressions:
        - {key: e, operator: DoesNotExist}
        - {key: d, operator: Exists, values: []}
        - {key: c, operator: NotIn, values: [z, x]}
        - {key: b, operator: In, values: [x]})"));
  EXPECT_EQ(selector.to_string(), "a=1,b=x,c notin (x,z),d,!e");
}

TEST(Selector, AnEmptyObjectMatchesEverythingAndNullNothing) {
  const Selector nothing = Selector::from_json(nullptr);
  for (const Json& labels : {Json(), Json{{"a", "1"}}, Json{{"nothing", ""}}}) {
    EXPECT_TRUE(Selector::from_json(Json::object()).matches(labels));
    EXPECT_FALSE(nothing.matches(labels));
    EXPECT_FALSE(Selector::parse(nothing.to_string()).matches(labels));
  }
}

TEST(Selector, NamesTheFaultInABadObject) {
  for (const auto& [text, fault] :
       Pairs{{"matchExpressions: [{key: a, operator: In}]", "at least one value"},
             {"matchExpressions: [{key: a, operator: Exists, values: [x]}]", "takes no values"},
             {"matchExpressions: [{key: a, operator: Gt, values: ['1']}]", "\"Gt\" is not"},
             {"matchLabels: {a: 'x,b=z'}", "not a label value"},
             {"matchLabels: {a: 1}", "no string"},
             {"matchLabels: [a]", "no object"},
             {"app: web", "unknown field \"app\""}}) {
    EXPECT_THAT(refusal([&] { Selector::from_json(yaml(text)); }), HasSubstr(fault)) << text;
  }
}

TEST(Selector, PrintsTheSameWhateverTheOrder) {
  EXPECT_EQ(Selector::parse("b in (2,1,2),a==1,!c,a=1").to_string(), "a=1,b in (1,2),!c");
  expect_stable({"a", "b", "1", ",", "!", "=", "!=", ">", " in (", " notin (", ")", "a in (1,"},
                Selector::parse, [](const Selector& selector) { return selector.to_string(); });
}

}  // namespace
}  // namespace davit::test
