#include "config/yaml.hpp"

#include "support/random.hpp"

#include <davit/testing/checks.hpp>
#include <davit/text.hpp>

namespace davit::test {
namespace {

using config::read_yaml;
using config::write_yaml;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;
using Cases = std::initializer_list<std::pair<std::string_view, std::string_view>>;

std::string yaml_error(std::string_view text) {
  return refusal([&] { read_yaml(text, "f"); });
}

TEST(Yaml, TypesOnlyPlainScalars) {
  EXPECT_EQ(yaml(R"({a: "true", b: yes, c: 0644, d: "010", e: ~})").dump(),
            R"({"a":"true","b":true,"c":420,"d":"010","e":null})");
}

TEST(Yaml, TypesScalarsAsKubectlDoes) {
  for (const auto& [scalar, json] : Cases{{"y", "true"},
                                          {"Off", "false"},
                                          {"NO", "false"},
                                          {"oN", R"("oN")"},
                                          {"0o644", "420"},
                                          {"0x1F", "31"},
                                          {"-0b11", "-3"},
                                          {"089", "89"},
                                          {"1_000", "1000"},
                                          {"_1", R"("_1")"},
                                          {"1.10", "1.1"},
                                          {"1e3", "1000"},
                                          {"-.5", "-0.5"},
                                          {"-9223372036854775808", "-9223372036854775808"},
                                          {"12:30", R"("12:30")"},
                                          {"2024-01-02", R"("2024-01-02")"},
                                          {"500m", R"("500m")"},
                                          {"1.2.3", R"("1.2.3")"},
                                          {"inf", R"("inf")"},
                                          {"null", "null"},
                                          {"", "null"},
                                          {"'null'", R"("null")"},
                                          {"|-\n  7", R"("7")"},
                                          {"!!str 7", R"("7")"},
                                          {"!!str null", R"("null")"},
                                          {"!!int '7'", "7"},
                                          {"!!binary aGk=", R"("hi")"},
                                          {R"("\_\N\xE9")", "\"\u00A0\u0085\u00E9\""}}) {
    EXPECT_EQ(yaml(concat("k: ", scalar, "\n"))["k"].dump(), json) << scalar;
  }
}

TEST(Yaml, KeepsKeysAsWritten) {
  EXPECT_EQ(yaml("{on: 1, 010: 2, '<<': 3}").dump(), R"({"010":2,"<<":3,"on":1})");
}

TEST(Yaml, CanKeepEveryScalarAsText) {
  EXPECT_EQ(read_yaml("[0123, no, 1.10, .inf, ~]", "f", config::Scalars::Text).at(0).dump(),
            R"(["0123","no","1.10",".inf",null])");
}

TEST(Yaml, SkipsEmptyDocuments) {
  EXPECT_THAT(read_yaml("---\n# comment\n---\na: 1\n---\n---\nb: 2\n...\n", "f"),
              testing::ElementsAre(Json{{"a", 1}}, Json{{"b", 2}}));
  EXPECT_THAT(read_yaml("", "f"), testing::IsEmpty());
}

TEST(Yaml, ReadsTextFromAnyEditor) {
  const Json expected{{"a", "caf\u00E9\U0001F6A2"}, {"b", "x\nz\n"}};
  EXPECT_EQ(yaml("\uFEFFa: caf\u00E9\U0001F6A2\r\nb: |\r\n  x\r\n  z\r\n"), expected);

  std::string little_endian;
  std::string big_endian;
  for (const char16_t unit : std::u16string_view(u"\uFEFFa: caf\u00E9\U0001F6A2\r\nb: |\r\n  x\r\n  z\r\n")) {
    const auto low = static_cast<char>(unit % 256);
    const auto high = static_cast<char>(unit / 256);
    little_endian += {low, high};
    big_endian += {high, low};
  }
  EXPECT_EQ(yaml(little_endian), expected);
  EXPECT_EQ(yaml(big_endian), expected);
}

TEST(Yaml, ReadsTheLastCharacterOfTextOfAnyLength) {
  for (const char* const text : {"1", "12", "123", "1234", "12345"}) EXPECT_EQ(yaml(text).dump(), text);
  // The last UTF-16 code unit is cut short.
  EXPECT_EQ(yaml(std::string{'\xFF', '\xFE', '1', '\0', '2'}), 12);
}

TEST(Yaml, RefusesACodeUnitThatIsNoCharacterInEachWideEncoding) {
  const auto encode = [](std::initializer_list<std::uint32_t> units, unsigned width, bool big_endian) {
    std::string bytes;
    for (const std::uint32_t unit : units) {
      for (unsigned i = 0; i < width; ++i)
        bytes += static_cast<char>(unit >> (8 * (big_endian ? width - 1 - i : i)));
    }
    return bytes;
  };
  for (const bool big_endian : {false, true}) {
    for (const unsigned width : {2U, 4U}) {
      SCOPED_TRACE(concat("UTF-", 8 * width, big_endian ? "BE" : "LE"));
      EXPECT_EQ(yaml(encode({0xFEFF, '\n', 0xD7FF, 0xE000}, width, big_endian)), "\uD7FF\uE000");
      for (const std::uint32_t surrogate : {0xD800U, 0xDBFFU, 0xDC00U, 0xDFFFU}) {
        EXPECT_EQ(yaml_error(encode({0xFEFF, '\n', surrogate, 'a', '\n'}, width, big_endian)),
                  "f:2: the text is not UTF-8");
      }
    }
    EXPECT_EQ(yaml_error(encode({0xFEFF, '\n', 0x110000}, 4, big_endian)), "f:2: the text is not UTF-8");
  }
}

TEST(Yaml, MergesOwnKeysFirstThenEarlierSources) {
  const Json document = yaml(R"(
      first: &first {a: 1, b: 1}
      second: &second {<<: {d: 2}, a: 2, b: 2, c: 2}
      merged: {<<: [*first, *second], a: 0}
      copy: *first)");
  EXPECT_EQ(document["merged"], yaml("{a: 0, b: 1, c: 2, d: 2}"));
  EXPECT_EQ(document["copy"], document["first"]);
}

TEST(Yaml, NamesTheLineAndTheCause) {
  for (const auto& [text, error] :
       Cases{{"a: 1\nb: 2\n'a': 3\n", R"(f:3: duplicate key "a", first on line 1)"},
             {"a: 1\nb: .inf\n", "f:2: JSON has no infinity or NaN"},
             {"a: .NaN\n", "f:1: JSON has no infinity or NaN"},
             {"a: &a\n  b: *a\n", "f:2: an alias refers to a value that contains it"},
             {"a: *missing\n", "f:1: the referenced anchor is not defined"},
             {"a:\n  <<: [1]\n", "f:2: << takes a mapping"},
             {"[a]: 1\n", "f:1: a key must be a string"},
             {"a: 1\nselector: !tier\n", "f:2: unknown tag"},
             {"a: !!binary '*'\n", "f:1: a !!binary value is not base64"},
             {"a: 1\nb: caf\xE9\n", "f:2: the text is not UTF-8"},
             {"a: 1\n\x04z: 2\n", "f:2: a control character"},
             {"a: 1\n b: 2\n", "f:2: illegal map value"},
             {"a: 1\nb: \"cut short\nc: 2\n", "f:4: a quoted string is never closed"},
             {"a: 1\nb: 'cut short\n\n  ", "f:4: a quoted string is never closed"},
             {",", "f:1: unexpected text"}}) {
    EXPECT_THAT(yaml_error(text), StartsWith(std::string(error))) << text;
  }
}

TEST(Yaml, ReadsALoneCrAsALineBreakAndNamesFaultsThatCannotBeSeen) {
  EXPECT_EQ(yaml("# note\ra: 1\rb: 2\r"), yaml("{a: 1, b: 2}"));
  EXPECT_THAT(yaml_error("a:\n\tb: 1\n"), HasSubstr("line 2 is indented with a tab"));
  EXPECT_THAT(yaml_error("a:\u00A01\nb: 2\n"), HasSubstr("line 1 has a non-breaking space"));
  EXPECT_THAT(yaml_error("a:\u00A01\n\nb: 2\n"), HasSubstr("line 1 has a non-breaking space"));
}

TEST(Yaml, NeverQuotesAValueInAnError) {
  for (const char* text :
       {"token: \"a\\Q\"", "token: *Q", "token: !Q a", "token: Q: a", "%YAML Q\n---\na", "token: 'Q"}) {
    EXPECT_THAT(yaml_error(text), Not(HasSubstr("Q"))) << text;
  }
}

TEST(Yaml, RefusesWhatIsTooLargeOrTooDeep) {
  EXPECT_THAT(yaml_error(std::string((8 << 20) + 1, ' ')), HasSubstr("longer than 8 MiB"));
  EXPECT_TRUE(yaml(std::string(200, '[') + std::string(200, ']')).is_array());
  EXPECT_THAT(yaml_error(std::string(201, '[') + std::string(201, ']')), HasSubstr("deeper than 200"));
  EXPECT_THAT(yaml_error(std::string(20'000, '[')), HasSubstr("deeper than 200"));

  std::string wide = concat("k0: &k0 ", std::string(1000, 'x'), "\n");
  std::string deep = "k0: &k0 x\n";
  for (int i = 1; i <= 300; ++i) {
    wide += concat("k", i, ": &k", i, " [*k", i - 1, ", *k", i - 1, "]\n");
    deep += concat("k", i, ": &k", i, " [*k", i - 1, "]\n");
  }
  EXPECT_THAT(yaml_error(wide), HasSubstr("expands to more than 32 MiB"));
  EXPECT_THAT(yaml_error(deep), HasSubstr("deeper than 200"));
}

TEST(Yaml, ReadsOrRefusesDamagedText) {
  Random random;
  for (int i = 0; i < 1000; ++i) {
    const std::string text = random.damage(write_yaml(random.json(3)));
    try {
      read_yaml(text, "f");
    } catch (const Error& error) {
      ASSERT_THAT(error.what(), testing::ContainsRegex("^f:[1-9][0-9]*: ")) << text;
    }
  }
}

TEST(YamlWriter, WritesBlocksAndQuotesWhatCouldBeMistyped) {
  const Json value = Json::parse(R"({"empty":{},"list":[{"a":1e30,"b":[]},["x",null]],
      "text":["apps/v1","","*","3","No","Null","12:30","2024-01-02","a: b","a\nb"]})");
  EXPECT_EQ(write_yaml(value), R"(empty: {}
list:
  - a: 1.0e+30
    b: []
  - - x
    - null
text:
  - apps/v1
  - ""
  - "*"
  - "3"
  - "No"
  - "Null"
  - "12:30"
  - "2024-01-02"
  - "a: b"
  - "a\nb"
)");
}

TEST(YamlWriter, WritesWhatReadsBackTheSame) {
  const Json long_key{{"a", {{std::string(2000, 'k'), {{"b", 1}}}}}};
  EXPECT_EQ(yaml(write_yaml(long_key)), long_key);
  Random random;
  for (int i = 0; i < 1000; ++i) {
    const Json value = random.json(4);
    ASSERT_EQ(yaml(write_yaml(value)), value) << write_yaml(value);
  }
}

}  // namespace
}  // namespace davit::test
