#include "plan/manifest_files.hpp"

#include "support/random.hpp"

#include <davit/testing/checks.hpp>
#include <davit/text.hpp>

namespace davit::plan {
namespace {

using testing::ElementsAre;

constexpr std::string_view map_a =
    "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: a\ndata:\n  text: |\n    one\n    ---\n";
constexpr std::string_view map_b = R"({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "b"}})";

std::vector<Json> objects_in(std::string_view text) {
  std::vector<Json> objects;
  for (Manifest& manifest : parse_manifests(text, "f.yaml")) objects.push_back(std::move(manifest.object));
  return objects;
}

TEST(ManifestFiles, ReadsAFileHoweverItWasSaved) {
  const std::string clean = concat(map_a, "---\n", map_b, "\n");
  const std::vector<Json> expected = objects_in(clean);
  ASSERT_THAT(expected, ElementsAre(test::includes({{"data", {{"text", "one\n---\n"}}}}), test::yaml(map_b)));

  std::string windows;
  std::string utf16 = "\xFF\xFE";
  for (const char letter : clean) {
    windows += letter == '\n' ? "\r\n" : std::string(1, letter);
    utf16 += {letter, '\0'};
  }
  const std::string_view mark = "\xEF\xBB\xBF";
  for (const std::string& saved :
       {windows, utf16, concat(mark, map_a, "---\n", mark, map_b),
        concat(mark, "---\n", map_a, "---\n", mark, "---\n", map_b),
        concat("# a comment\n---\n\n--- # another\n", map_a, "---  \n", map_b, "\n---\nnull\n---"),
        concat("%YAML 1.1\n---\n", map_a, "...\n--- ", map_b)}) {
    EXPECT_EQ(objects_in(saved), expected) << saved;
  }
}

TEST(ManifestFiles, ReadsJsonThatYamlParsersGetWrong) {
  const std::string_view text =
      "{\n\t\"apiVersion\":\"v1\",\"kind\":\"Pod\",\n\t\"metadata\":{\"name\":\"\\ud83d\\ude00\"}\n}\n";
  EXPECT_THAT(objects_in(text), ElementsAre(test::includes({{"metadata", {{"name", "\U0001F600"}}}})));
  EXPECT_THAT(objects_in(concat(map_b, "\n", map_b, "\n")), testing::SizeIs(2));
}

TEST(ManifestFiles, ReadsTheItemsOfLists) {
  EXPECT_THAT(
      objects_in(concat(
          "{apiVersion: v1, kind: List, items: [", map_b,
          ", {apiVersion: v1, kind: PodList, items: [{metadata: {name: p}}]}, {kind: List, items: null}]}")),
      ElementsAre(test::yaml(map_b), test::yaml("{apiVersion: v1, kind: Pod, metadata: {name: p}}")));
}

TEST(ManifestFiles, NamesTheLineAndTheCauseOfAMistake) {
  for (const auto& [text, message] :
       {std::pair{"a: [\n", "f.yaml:11: "},
        {"a: 1\na: 2", "f.yaml:11: duplicate key"},
        {"just text", "f.yaml:10: expected a Kubernetes object"},
        {"kind: Pod", "f.yaml:10: the object has no apiVersion"},
        {"{apiVersion: v1, kind: Pod}", "the Pod has no metadata.name"},
        {"{apiVersion: v1, kind: Pod, metadata: {name: 12}}", "metadata.name of the Pod is not a string"},
        {"{apiVersion: v1, kind: Pod, metadata: {name: a, labels: {on: yes}}}",
         "in metadata.labels is not a string"},
        {"{kind: List, items: 3}", "the items of the List are not a list"}}) {
    EXPECT_THAT(test::refusal([&] { objects_in(concat(map_a, "---\n", text)); }),
                testing::HasSubstr(message));
  }
}

TEST(ManifestFiles, GivesObjectsOrAnErrorForDamagedInput) {
  test::Random random;
  const std::string clean = concat(map_a, "---\n{apiVersion: v1, kind: List, items: [", map_b, "]}\n");
  for (int i = 0; i < 2000; ++i) {
    try {
      for (const Json& object : objects_in(random.damage(clean))) ASSERT_NE(object["kind"].as_string(), "");
    } catch (const Error& error) {
      ASSERT_EQ(error.code(), Code::Invalid);
      ASSERT_THAT(error.what(), testing::StartsWith("f.yaml:"));
    }
  }
}

}  // namespace
}  // namespace davit::plan
