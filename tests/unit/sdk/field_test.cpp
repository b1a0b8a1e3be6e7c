#include <davit/field.hpp>
#include <davit/testing/checks.hpp>

namespace davit::test {
namespace {

TEST(Field, GivesValuesAndTakesNullAsAbsent) {
  const Json spec =
      yaml("{name: a, empty: '', gone: null, ports: [{number: 80}], tags: [x, z], map: {k: true}}");
  const Field field(spec, "spec");
  EXPECT_EQ(field["name"].one_of({"a", "b"}), "a");
  EXPECT_EQ(field["empty"].text("fallback"), "fallback");
  EXPECT_EQ(field["gone"]["deeper"].natural(7), 7);
  EXPECT_THAT(field["gone"].items(), testing::IsEmpty());
  EXPECT_EQ(field["ports"].items(1).at(0)["number"].natural(), 80);
  EXPECT_THAT(field["tags"].texts(), testing::ElementsAre("x", "z"));
  EXPECT_TRUE(field["map"].members().at(0).second.flag());
}

TEST(Field, ARefusalNamesThePlaceAndNeverTheValue) {
  const Json spec = yaml("{secret: hunter2, ports: [{number: -1}, {}]}");
  const Field field(spec, "spec");
  const Field secret = field["secret"];
  EXPECT_EQ(refusal([&] { std::ignore = field["ports"].items().at(0)["number"].natural(); }),
            "spec.ports[0].number: must be an integer that is not negative");
  EXPECT_EQ(refusal([&] { std::ignore = field["ports"].items(1); }), "spec.ports: must have at most 1 items");
  EXPECT_EQ(refusal([&] { std::ignore = field["name"].required_text(); }), "spec.name: is required");
  EXPECT_EQ(refusal([&] { std::ignore = secret.one_of({"a", "b"}); }), "spec.secret: must be a or b");
  EXPECT_EQ(refusal([&] { std::ignore = secret.flag(); }), "spec.secret: must be true or false");
  EXPECT_EQ(refusal([&] { secret["key"]; }), "spec.secret: must be a mapping");
  EXPECT_THAT(
      refusal([&] { secret.blaming([&] { return Json::parse(secret.text()); }); }),
      testing::AllOf(testing::StartsWith("spec.secret: "), testing::Not(testing::HasSubstr("hunter2"))));
}

}  // namespace
}  // namespace davit::test
