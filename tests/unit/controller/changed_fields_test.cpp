#include "controller/changed_fields.hpp"

#include <davit/testing/checks.hpp>
#include <davit/text.hpp>

namespace davit::controller {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using Format = WriteTexts::Format;

// The arguments are YAML.
std::vector<std::string> paths_changed(Format format, std::string_view body, std::string_view before = "",
                                       std::string_view after = "") {
  const auto json = [](std::string_view text) { return text.empty() ? "" : test::yaml(text).dump(); };
  return changed_fields({format, json(body), json(before), json(after)}).value().paths;
}

TEST(ChangedFields, OfAPatchAreThoseThatItNamesAndThatDiffer) {
  EXPECT_THAT(
      paths_changed(Format::Partial,
                    "{metadata: {resourceVersion: '1'}, spec: {same: 1, new: 2, gone: null, list: [1]}}",
                    "{metadata: {resourceVersion: '1'}, spec: {same: 1, gone: 1, list: [], theirs: 1}}",
                    "{metadata: {resourceVersion: '2'}, spec: {same: 1, new: 2, list: [1], theirs: 2}}"),
      ElementsAre("spec.gone", "spec.list", "spec.new"));
  EXPECT_THAT(paths_changed(Format::Partial, "spec: {a: 1}", "spec: {a: 1}", "spec: {a: 1}"), IsEmpty());
}

TEST(ChangedFields, OfAPatchOfAnUnknownObjectAreAllThatItNames) {
  EXPECT_THAT(
      paths_changed(Format::Partial,
                    "{kind: Pod, metadata: {name: a, labels: {x: null}}, spec: {$patch: replace, b: 1}}"),
      ElementsAre("metadata.labels.x", "spec.b"));
}

TEST(ChangedFields, OfAnUpdateAreTheDifferences) {
  EXPECT_THAT(paths_changed(Format::Whole, "", "{metadata: {generation: 1}, spec: {a: 1, b: 1}, old: {x: 1}}",
                            "{metadata: {generation: 2}, spec: {a: 1, b: 2, c: {d: {e: {f: 1}}}}}"),
              ElementsAre("spec.b", "spec.c.d.e", "old"));
}

TEST(ChangedFields, OfAJsonPatchEndAtListsAndLeaveOutTests) {
  EXPECT_THAT(paths_changed(Format::JsonPatch, R"([{op: test, path: /spec/a, value: 1},
      {op: add, path: /metadata/labels/a~1b, value: x}, {op: remove, path: /spec/containers/0/env},
      {op: move, from: /spec/from, path: /spec/to/-}])"),
              ElementsAre(R"(metadata.labels["a/b"])", "spec.containers", "spec.from", "spec.to"));
}

TEST(ChangedFields, OfASecretAreItsKeysAndNeverItsValues) {
  const std::string_view patch = "{kind: Secret, stringData: {password: hunter2, same: a}}";
  EXPECT_THAT(paths_changed(Format::Partial, patch, "{kind: Secret, data: {password: eA==, same: YQ==}}",
                            "{kind: Secret, data: {password: aHVudGVyMg==, same: YQ==}}"),
              ElementsAre("data.password"));
  EXPECT_THAT(paths_changed(Format::Partial, patch), ElementsAre("stringData.password", "stringData.same"));
}

TEST(ChangedFields, QuoteAndCutKeysThatAreUsersText) {
  const std::string body =
      Json{{"data", {{"", 1}, {"a.b, c\n\x1b[2J\u009b", 1}, {std::string(500, 'k'), 1}}}}.dump();
  EXPECT_THAT(changed_fields({Format::Partial, body}).value().paths,
              ElementsAre(R"(data[""])", testing::StrCaseEq(R"(data["a.b, c\n\u001b[2J\u009b"])"),
                          concat("data[\"", std::string(ChangedFields::max_key_bytes, 'k'), "\"...]")));
}

TEST(ChangedFields, AreAllCountedAndAFewListed) {
  Json object;
  for (int i = 10'000; i < 15'000; ++i) object.edit("data").set(concat("k", i), i);
  const ChangedFields fields = changed_fields({Format::Whole, "", R"({"data":{}})", object.dump()}).value();
  EXPECT_EQ(fields.count, 5000);
  EXPECT_EQ(fields.paths.size(), ChangedFields::most_paths);
}

TEST(ChangedFields, AreUnknownForAnUpdateOfAnUnknownObjectAndForYaml) {
  EXPECT_FALSE(changed_fields({Format::Whole, R"({"spec":{}})"}));
  EXPECT_FALSE(changed_fields({Format::Partial, "spec: {}"}));
}

}  // namespace
}  // namespace davit::controller
