// Tests how `davit gen` reads its input. The tests in integration/sdk compile its output.

#include "gen/command.hpp"
#include "gen/documents.hpp"
#include "gen/header.hpp"
#include "os/file.hpp"
#include "support/paths.hpp"
#include "support/random.hpp"

#include <davit/testing/checks.hpp>
#include <davit/testing/scratch.hpp>
#include <davit/text.hpp>

namespace davit::test {
namespace {

using Role = gen::Input::Role;
using testing::AllOf;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

std::string header_of(const std::string& text, Role role = Role::Own) {
  gen::Model model{.scope = "api"};
  gen::read_inputs({{"in.yaml", text, role}}, model);
  return gen::write_header(model);
}

std::string refusal_of(const std::string& text, Role role = Role::Own) {
  return refusal([&] { header_of(text, role); });
}

// The properties start on line 12.
std::string crd_with(std::string_view properties, std::string_view group = "example.com") {
  return concat(R"(apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: things.)",
                group, R"(}
spec:
  group: )",
                group, R"(
  scope: Namespaced
  names: {kind: Thing, plural: things}
  versions:
    - {name: v1, served: true, storage: true, schema: {openAPIV3Schema: {
       type: object,
       properties: {
       )",
                properties, "}}}}\n");
}

TEST(Gen, RefusesABadSchemaWithItsFileAndLine) {
  const std::string first = "a: {type: string},\n       ";
  EXPECT_THAT(refusal_of(crd_with(first + "b: {type: strnig}")),
              AllOf(StartsWith("in.yaml:13: "), HasSubstr("strnig")));
  EXPECT_THAT(refusal_of(crd_with(first + "b: {type: integer,\n       maximun: 5}")),
              AllOf(StartsWith("in.yaml:14: "), HasSubstr("maximun")));
  EXPECT_THAT(refusal_of(crd_with("a: {type: integer, default: x}")),
              AllOf(StartsWith("in.yaml:12: "), HasSubstr("default")));
  EXPECT_THAT(refusal_of(crd_with(first + "b: {$ref: elsewhere}")),
              AllOf(StartsWith("in.yaml:13: "), HasSubstr("$ref must be one of Affinity, ")));
  EXPECT_THAT(refusal_of(crd_with(first + "b: {type: strnig}"), Role::Foreign),
              AllOf(StartsWith("in.yaml:13: "), HasSubstr("strnig")));
  EXPECT_THAT(refusal_of(crd_with(first + "b: string"), Role::Foreign),
              StartsWith("in.yaml:13: expected a mapping"));
  EXPECT_THAT(
      refusal_of("type: object\nproperties:\n  a: {type: string}\n  b: {type: string,\n    maxLenght: 1}",
                 Role::Settings),
      AllOf(StartsWith("in.yaml:4: "), HasSubstr("maxLenght")));
}

TEST(Gen, RefusesAFileWithNoKindOrWithOneTwice) {
  EXPECT_THAT(refusal_of("{apiVersion: v1, kind: Pod}"),
              StartsWith("in.yaml:1: found no CustomResourceDefinition"));
  EXPECT_THAT(refusal_of(""), StartsWith("in.yaml:1: found no"));
  EXPECT_EQ(refusal_of(concat(crd_with(""), "---\n", crd_with("", "example.org"))),
            "in.yaml:22: a struct named \"Thing\" is also defined at in.yaml:9");
}

TEST(Gen, RefusesASchemaThatIsNestedTooDeeply) {
  Json schema{{"type", "string"}};
  for (int depth = 0; depth < 101; ++depth) schema = {{"type", "array"}, {"items", schema}};
  EXPECT_THAT(refusal_of(crd_with("a: " + schema.dump())), HasSubstr("nested more than 100 deep"));
}

TEST(Gen, ReadsACrdAsKubectlPrintsItAndEmbedsOnlyThePluginsOwn) {
  Json stored = yaml(crd_with("a: {type: string}"));
  const std::string clean = header_of(stored.dump());
  stored.set("status", {{"storedVersions", Json::array({"v1"})}}).edit("metadata").set("uid", "1");
  EXPECT_EQ(header_of(concat("{kind: Namespace}\n---\n",
                             Json{{"kind", "List"}, {"items", Json::array({stored})}}.dump())),
            clean);
  EXPECT_THAT(clean, HasSubstr("string_view crd"));
  EXPECT_THAT(header_of(stored.dump(), Role::Foreign), Not(HasSubstr("string_view crd")));
}

TEST(Gen, GivesAKindItsNameBeforeAnyOtherStruct) {
  Json other = yaml(crd_with("", "example.org"));
  other.edit("spec").edit("names").set("kind", "ThingSpec");
  EXPECT_THAT(header_of(concat(crd_with("spec: {type: object, properties: {}}"), "---\n", other.dump())),
              HasSubstr("using v1::ThingSpec;"));

  other.edit("spec").edit("names").set("kind", "Settings");
  gen::Model model{.scope = "api"};
  EXPECT_THAT(
      refusal([&] { gen::read_inputs({{"a", other.dump()}, {"b", "type: object", Role::Settings}}, model); }),
      StartsWith("b:1: a struct named \"Settings\""));
}

TEST(Gen, SortsMembersByTheBytesOfTheirJsonNames) {
  EXPECT_THAT(
      header_of(crd_with("b: {type: string}, a-z: {type: string}, Z: {type: string}, aB: {type: string}")),
      testing::ContainsRegex(
          " Z\\{\\};\n[^\n]* a_z\\{\\};\n[^\n]* aB\\{\\};\n[^\n]* b\\{\\};\n[^\n]* metadata ="));
}

TEST(Gen, LeavesItsOutputAloneWhenItRefusesAndChecksTheNamespace) {
  const Scratch directory;
  directory.write("out.hpp", "earlier");
  directory.write("bad.yaml", crd_with("a: {type: strnig}"));
  gen::GenOptions options{.files = {directory.path("bad.yaml")}, .output_file = directory.path("out.hpp")};
  EXPECT_THAT(refusal([&] { gen::run_gen(options); }), HasSubstr("bad.yaml:12: "));
  EXPECT_EQ(os::read_file(options.output_file), "earlier");
  for (const char* const scope : {"", "a b", "class", "a::", "a{"}) {
    options.scope = scope;
    EXPECT_THAT(refusal([&] { gen::run_gen(options); }), HasSubstr("is not the name of a C++ namespace"));
  }
}

TEST(Gen, AnyDamagedInputIsRefusedWithItsPlaceOrGivesAHeaderWithNoStrayLine) {
  Random random;
  for (const char* const file : {"awkward_crds.yaml", "recursive_openapi.json"}) {
    const std::string text = os::read_file(source_path(concat("tests/integration/sdk/", file)));
    for (int i = 0; i < 150; ++i) {
      try {
        const std::string header = header_of(random.damage(text), i % 2 == 0 ? Role::Own : Role::Foreign);
        for (const std::string_view line : split(header, '\n')) {
          ASSERT_FALSE(line.ends_with('\\') || trim(line).starts_with("#error")) << line;
        }
      } catch (const Error& error) {
        ASSERT_THAT(error.what(), testing::ContainsRegex("^in.yaml:[0-9]+: "));
      }
    }
  }
}

}  // namespace
}  // namespace davit::test
