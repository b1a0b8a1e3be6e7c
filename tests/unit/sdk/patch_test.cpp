#include "support/random.hpp"

#include <davit/patch.hpp>
#include <davit/testing/checks.hpp>

namespace davit::test {
namespace {

using testing::HasSubstr;

Json patched(std::string_view target, std::string_view patch) {
  return apply_json_patch(yaml(target), yaml(patch));
}

std::string patch_error(std::string_view target, std::string_view patch) {
  return refusal([&] { patched(target, patch); });
}

TEST(MergePatch, HoldsOnlyWhatChanged) {
  EXPECT_EQ(merge_diff(yaml("{same: 1, gone: 2, list: [1, 2], map: {a: 1, b: 2}}"),
                       yaml("{same: 1.0, list: [1], map: {a: 1, c: 3}, added: {}}")),
            yaml("{gone: null, list: [1], map: {b: null, c: 3}, added: {}}"));
}

TEST(MergePatch, TakesNullForAbsent) {
  EXPECT_TRUE(merge_diff(yaml("{a: null, m: {}}"), yaml("{b: null, m: {c: null}}")).empty());
}

TEST(MergePatch, MergesObjectsAndReplacesAllElse) {
  EXPECT_EQ(apply_merge_patch(yaml("{a: {b: 1, c: 2}, d: [1, 2], e: text}"),
                              yaml("{a: {b: null}, d: [3], e: {f: 1, g: null}}")),
            yaml("{a: {c: 2}, d: [3], e: {f: 1}}"));
  EXPECT_EQ(apply_merge_patch(yaml("{a: 1}"), yaml("[1]")), yaml("[1]"));
}

TEST(MergePatch, TurnsAnyObjectIntoAnyOther) {
  Random random;
  const auto without_nulls = [](const Json& value) { return apply_merge_patch(nullptr, value); };
  for (int i = 0; i < 1000; ++i) {
    const Json from{{"root", random.json(3)}};
    const Json to{{"root", random.json(3)}};
    ASSERT_EQ(without_nulls(apply_merge_patch(from, merge_diff(from, to))), without_nulls(to)) << from.dump();
    ASSERT_TRUE(merge_diff(from, from).empty()) << from.dump();
  }
}

TEST(JsonDiff, EscapesTildesAndSlashesInPaths) {
  EXPECT_EQ(json_diff(yaml("{m: {}}"), yaml("{m: {a/b~1: x}}")),
            yaml("[{op: add, path: /m/a~1b~01, value: x}]"));
}

TEST(JsonDiff, AddsAMissingOrNullParentWhole) {
  const Json to = yaml("{labels: {a: b}}");
  const Json patch = yaml("[{op: add, path: /labels, value: {a: b}}]");
  EXPECT_EQ(json_diff(yaml("{}"), to), patch);
  EXPECT_EQ(json_diff(yaml("{labels: null}"), to), patch);
}

TEST(JsonDiff, RemovesItemsFromTheHighestIndexDown) {
  EXPECT_EQ(json_diff(yaml("[a, b, c, d]"), yaml("[a, d]")),
            yaml("[{op: remove, path: /2}, {op: remove, path: /1}]"));
}

TEST(JsonDiff, InsertsAnItemWithoutRewritingTheRest) {
  EXPECT_EQ(json_diff(yaml("[b, c]"), yaml("[a, b, c]")), yaml("[{op: add, path: /0, value: a}]"));
  EXPECT_EQ(json_diff(yaml("[{name: b}]"), yaml("[{name: a}, {name: b, env: 1}, {name: c}]")),
            yaml("[{op: add, path: /0, value: {name: a}}, {op: add, path: /1/env, value: 1},"
                 " {op: add, path: /2, value: {name: c}}]"));
}

TEST(JsonDiff, TurnsAnyValueIntoAnyOther) {
  Random random;
  for (int i = 0; i < 2000; ++i) {
    const Json from = random.json(3);
    const Json to = random.json(3);
    ASSERT_EQ(apply_json_patch(from, json_diff(from, to)), to) << from.dump();
    ASSERT_TRUE(json_diff(from, from).empty()) << from.dump();
  }
}

TEST(JsonPatch, AppliesEachOperation) {
  EXPECT_EQ(patched("{list: [a, c], map: {old: 1}}", R"([
      {op: add, path: /list/1, value: b},
      {op: add, path: /list/-, value: d},
      {op: remove, path: /list/0},
      {op: move, from: /map/old, path: /map/new},
      {op: copy, from: /map, path: /map/self},
      {op: replace, path: /map/new, value: null},
      {op: test, path: /list, value: [b, c, d]}])"),
            yaml("{list: [b, c, d], map: {new: null, self: {new: 1}}}"));
}

TEST(JsonPatch, NamesTheOperationThatFails) {
  EXPECT_EQ(patch_error("{}", "[{op: add, path: /a, value: {}}, {op: add, path: /b/c, value: 1}]"),
            R"(JSON Patch operation 1 ("add" at "/b/c"): there is no member "b")");
  for (const auto& [patch, cause] : std::initializer_list<std::pair<const char*, const char*>>{
           {"[{op: add, path: /list/3, value: 1}]", "no index"},
           {"[{op: remove, path: /list/01}]", "no index"},
           {"[{op: remove, path: /list/-}]", "no index"},
           {"[{op: remove, path: /list/}]", "no index"},
           {"[{op: replace, path: /other, value: 1}]", "no member"},
           {"[{op: add, path: /list/0/a, value: 1}]", "no object or array"},
           {"[{op: add, path: /a}]", "no value"},
           {"[{op: add, path: a, value: 1}]", "start with"},
           {"[{op: add, path: /a~, value: 1}]", "0 or 1"},
           {"[{op: move, from: /list, path: /list/0}]", "into itself"},
           {"[{op: test, path: /list/0, value: '1'}]", "differs"},
           {"[{op: delete, path: /list}]", "the op is not"},
           {"{op: remove, path: /list}", "must be an array"}}) {
    EXPECT_THAT(patch_error("{list: [1, 2]}", patch), HasSubstr(cause)) << patch;
  }
}

TEST(JsonPatch, RefusesToGrowAValueWithoutBound) {
  const Json large{{"list", Json::array({std::string(1 << 20, 'x')})}};
  const Json doubling = Json::array(Json::Array(100, yaml("{op: copy, from: /list, path: /list/-}")));
  EXPECT_THAT(refusal([&] { apply_json_patch(large, doubling); }), HasSubstr("more than 64 MiB"));

  const Json deep = Json::parse(std::string(Json::max_depth, '[') + std::string(Json::max_depth, ']'));
  const Json deepening = yaml("[{op: copy, from: '', path: /0/0}]");
  EXPECT_THAT(refusal([&] { apply_json_patch(deep, deepening); }), HasSubstr("deeper than 1000"));
}

}  // namespace
}  // namespace davit::test
