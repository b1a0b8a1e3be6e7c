#include "json/object.hpp"

#include "cache/watch_spec.hpp"
#include "support/random.hpp"
#include "support/scripted_api.hpp"

#include <davit/testing/checks.hpp>
#include <davit/text.hpp>

namespace davit::test {
namespace {

using json::Object;
using json::ShallowJson;
using testing::HasSubstr;

std::string nested(std::size_t depth) {
  return concat(R"({"metadata":{"name":"a"},"spec":)", std::string(depth, '['), std::string(depth, ']'), "}");
}

void expect_same(const ShallowJson::Node& node, const Json& value, std::size_t levels) {
  EXPECT_EQ(Json::parse(node.text), value);
  std::size_t count = 0;
  for (const ShallowJson::Node* child = node.first; child; child = child->next, ++count) {
    expect_same(*child, value.is_array() ? value.item(count) : value[child->key], levels - 1);
  }
  EXPECT_EQ(count, levels == 0 ? 0 : value.size());
}

bool is_accepted(const std::function<void()>& read) {
  try {
    read();
    return true;
  } catch (const Error& error) {
    // `ShallowJson` does not parse numbers, so it accepts those that are out of range.
    return std::string_view(error.what()).ends_with("out of range");
  }
}

TEST(ShallowJson, AgreesWithTheParserOnAnyValue) {
  Random random;
  for (std::size_t i = 0; i < 500; ++i) {
    const Json value = random.json(4);
    const std::string text = value.dump();
    expect_same(ShallowJson(text, i % 4).root(), value, i % 4);
  }
}

TEST(ShallowJson, RefusesWhatTheParserRefuses) {
  Random random;
  std::vector<std::string> texts{"",           "{},{}", "1,2",     "[]]",
                                 "{\"a\":1,}", "[1,]",  "{\"a\"}", std::string("{}\0x", 4)};
  for (int i = 0; i < 2000; ++i) texts.push_back(random.damage(random.json(3).dump()));
  for (const std::string& text : texts) {
    EXPECT_EQ(is_accepted([&] { ShallowJson(text, 2); }), is_accepted([&] { Json::parse(text); }))
        << quote(text);
  }
}

TEST(ShallowJson, StepsOverWhiteSpace) {
  const ShallowJson document(" {\n \"a\" :\t[ 1 , { } ] ,\r\n\"b\" : \"x\\ty\" } \n", 2);
  EXPECT_EQ(document.root()["a"].text, "[ 1 , { } ]");
  EXPECT_EQ(document.root()["a"].first->next->text, "{ }");
  EXPECT_EQ(document.root()["b"].as_string(), "x\ty");
}

TEST(ShallowJson, FindsTheValuesAroundOneThatIsTooDeepForRecursion) {
  const std::string deep = std::string(500, '[') + std::string(500, ']');
  const std::string text = concat(R"({"a": [ true , {} ], "b": )", deep, R"( , "c": null })");
  const ShallowJson document(text, 2);
  EXPECT_EQ(document.root().text, text);
  EXPECT_EQ(document.root()["a"].first->text, "true");
  EXPECT_EQ(document.root()["a"].first->next->text, "{}");
  EXPECT_EQ(document.root()["b"].text, deep);
  EXPECT_EQ(document.root()["c"].text, "null");
}

// Strings are scanned several bytes at a time.
TEST(ShallowJson, TreatsEachAsciiCharacterAlikeAtAnyOffsetInAString) {
  for (int code = 0; code < 0x80; ++code) {
    const bool is_plain = code >= ' ' && code != '"' && code != '\\';
    for (std::size_t offset = 0; offset < 20; ++offset) {
      std::string value(20, 'x');
      value[offset] = static_cast<char>(code);
      EXPECT_EQ(is_accepted([&] { ShallowJson(concat("\"", value, "x\""), 0); }), is_plain) << quote(value);
      EXPECT_EQ(ShallowJson(quote(value), 0).root().as_string(), value);
    }
  }
}

TEST(Object, GivesItsIdentityAndDropsManagedFields) {
  const auto object = object_of(yaml(R"(
    apiVersion: v1
    kind: Pod
    metadata:
      {name: a, namespace: b, uid: c, resourceVersion: "4", generation: 5, labels: {d: "e\"", f: ""},
       managedFields: [{manager: x}],
       ownerReferences: [{uid: other}, {apiVersion: g/v1, kind: H, name: i, uid: j, controller: true}]}
    unknown: {kept: true})"));
  EXPECT_EQ(concat(object->name(), object->ns(), object->uid(), object->version(), object->generation()),
            "abc45");
  EXPECT_EQ(object->label("d"), "e\"");
  EXPECT_EQ(object->label("f"), "");
  EXPECT_EQ(object->label("g"), std::nullopt);
  EXPECT_EQ(object->owner_uid(), "j");
  EXPECT_EQ(object->field(Object::Field::OwnerKind), "H");
  EXPECT_THAT(Json::parse(object->text()),
              includes(yaml("{metadata: {name: a, managedFields: null}, unknown: {kept: true}}")));
}

TEST(Object, KeepsLargeIntegersFractionsAndNulsAsWritten) {
  const std::string_view spec = R"("spec":{"big":9007199254740993,"tenth":0.1,"text":"a\u0000b"})";
  EXPECT_THAT(std::string(Object::read(concat("{", spec, "}"))->text()), HasSubstr(std::string(spec)));
}

TEST(Object, KeepsOnlyTheNamedFields) {
  const cache::WatchSpec spec{
      .api_version = "v1", .kind = "Pod", .keep = {"spec.nodeName", "status", "a.b.c.d.e", "z"}};
  const Json whole = yaml(
      "{metadata: {name: a}, spec: {nodeName: x, containers: [1]}, status: {phase: Up}, a: {b: {c: {d: {e: "
      "1, f: 2}}}}, g: 3}");
  EXPECT_EQ(Json::parse(Object::read(whole.dump(), spec.transform())->text()),
            yaml("{apiVersion: v1, kind: Pod, metadata: {name: a}, spec: {nodeName: x}, status: {phase: Up},"
                 " a: {b: {c: {d: {e: 1}}}}}"));
}

TEST(Object, KeepsTheNamedFieldsOfEachItemOfAList) {
  const cache::WatchSpec spec{.api_version = "v1", .kind = "Pod", .keep = {"a.b.c"}};
  const Json whole = yaml("a: [{b: [{c: [1], x: 2}, 3, {}], x: 4}, {b: []}]");
  EXPECT_EQ(Json::parse(Object::read(whole.dump(), spec.transform())->text())["a"],
            yaml("[{b: [{c: [1]}, 3, {}]}, {b: []}]"));
}

TEST(Object, RefusesDeepNestingBadTextAndMistypedMetadata) {
  EXPECT_THAT(refusal([] { Object::read(nested(100'000)); }), HasSubstr("nested too deeply"));
  EXPECT_THAT(refusal([] { Object::read("{\"a\":\"\xC0\xAF\"}"); }), HasSubstr("bad UTF-8"));
  EXPECT_THAT(refusal([] { Object::read(R"({"metadata":"x"})"); }),
              HasSubstr("\"metadata\" is not an object"));
  EXPECT_THAT(refusal([] { Object::read(R"({"metadata":{"name":7}})"); }),
              HasSubstr("\"name\" is not a string"));
  EXPECT_THAT(refusal([] { Object::read(R"({"metadata":{"labels":[]}})"); }), HasSubstr("\"labels\""));
  EXPECT_THAT(refusal([] { Object::read("[]"); }), HasSubstr("expected a JSON object"));
}

TEST(Object, HoldsTheDeepestThatAServerStores) {
  EXPECT_EQ(Object::read(nested(9'999))->name(), "a");
}

}  // namespace
}  // namespace davit::test
