// Compares the host's check of a CRD with what the API server accepts.

#include "crds/crd_check.hpp"
#include "fixture.hpp"

#include <davit/patch.hpp>
#include <davit/text.hpp>

namespace davit::test {
namespace {

class CrdCheck : public HostTest {
 protected:
  // Returns a CRD whose field `a` has this schema.
  static Json with_field(std::string_view schema, std::string_view changes_to_version = "{}") {
    Json definition = crd("Checked", "checkeds");
    Json& version = definition.edit("spec").edit("versions").edit_items().at(0);
    version.edit("schema").set("openAPIV3Schema",
                               {{"type", "object"}, {"properties", {{"a", yaml(schema)}}}});
    version = apply_merge_patch(version, yaml(changes_to_version));
    return definition;
  }

  std::string servers_objection(const Json& definition) {
    try {
      cluster.create(
          "/apis/apiextensions.k8s.io/v1/customresourcedefinitions?dryRun=All&fieldValidation=Strict",
          definition);
      return {};
    } catch (const Error& error) {
      return error.what();
    }
  }

  static std::vector<std::string> mistakes(const Json& definition) {
    std::vector<std::string> texts;
    for (const crds::Mistake& mistake : crds::mistakes_in_crd(definition))
      texts.push_back(mistake.to_string());
    return texts;
  }
};

TEST_F(CrdCheck, AcceptsWhatTheApiServerAccepts) {
  for (
      const std::string_view schema : {
          "{type: string, title: t, description: null, example: 1, format: odd, pattern: ^a, id: ''}",
          "{type: string, externalDocs: {url: u, description: d}, nullable: true, default: null}",
          "{type: string, minLength: 2, maxLength: 2, default: éé}",
          "{type: integer, minimum: 2, maximum: 2, multipleOf: 2, enum: [2], default: 2.0}",
          "{type: number, minimum: 0, exclusiveMinimum: true, multipleOf: 0.1, default: 0.3}",
          "{x-kubernetes-int-or-string: true, anyOf: [{type: integer}, {type: string}], default: 5%}",
          "{x-kubernetes-preserve-unknown-fields: true, default: [{b: null}]}",
          "{type: string, oneOf: [{pattern: ^a}, {pattern: ^b}], not: {pattern: ^c}, default: a}",
          "{type: object, x-kubernetes-map-type: atomic, additionalProperties: true, default: {b: 1}}",
          "{type: object, properties: {type: {type: string, nullable: true}}, default: {type: null}}",
          "{type: object, properties: {b: {type: string}}, allOf: [{required: [b]}], default: {b: c}}",
          R"({type: array, x-kubernetes-preserve-unknown-fields: true, items: {type: object}, default: [{b: 1}]})",
          R"({type: object, x-kubernetes-embedded-resource: true, properties: {metadata: {type: object}},
               default: {apiVersion: v1, kind: A, metadata: {labels: {b: c}}}})",
          R"({type: object, x-kubernetes-embedded-resource: true,
               properties: {metadata: {type: object, default: {labels: {b: c}}}}})",
          R"({type: array, maxItems: 3, uniqueItems: false, x-kubernetes-list-type: map,
               x-kubernetes-list-map-keys: [b], items: {type: object, required: [b], properties: {b: {type: string}}}})",
          R"({type: object, properties: {b: {type: integer}}, x-kubernetes-validations: [{rule: oldSelf.hasValue(),
               message: m, messageExpression: '"m"', reason: FieldValueInvalid, fieldPath: .b, optionalOldSelf: true}]})",
      }) {
    EXPECT_EQ(servers_objection(with_field(schema)), "") << schema;
    EXPECT_THAT(mistakes(with_field(schema)), testing::IsEmpty()) << schema;
  }
}

TEST_F(CrdCheck, NamesThePathAndCauseOfWhatTheApiServerRejects) {
  const auto expect = [&](const Json& definition, std::string_view mistake) {
    EXPECT_NE(servers_objection(definition), "") << mistake;
    EXPECT_THAT(mistakes(definition), testing::ElementsAre(testing::HasSubstr(mistake)));
  };
  for (const auto& [schema, mistake] : std::initializer_list<std::pair<const char*, const char*>>{
           {"{type: strnig, default: a}",
            R"(a.type: unknown type "strnig"; the nearest valid one is "string")"},
           {"{type: array, items: {description: b}}", "a.items: a type is required"},
           {"type: [string, 'null']", "a.type: expected a string"},
           {"{type: integer, maximun: 5}",
            R"(a.maximun: unknown keyword "maximun"; the nearest valid one is "maximum")"},
           {"{type: integer, exclusiveMinimum: 0}", "a.exclusiveMinimum: expected true or false, found 0"},
           {"{type: string, required: true}", "a.required: expected a list of strings"},
           {"{type: object, properties: {b: string}}", "a.properties.b: expected a schema"},
           {"{type: object, $ref: b}", "a CRD may not use this keyword"},
           {"{type: object, additionalProperties: {type: int}}", "a.additionalProperties.type: unknown type"},
           {"{type: string, anyOf: [{patern: b}]}", "a.anyOf[0].patern: unknown keyword"},
           {"{type: string, x-kubernetes-validations: [{rule: 'true', mesage: b}]}",
            "[0].mesage: unknown field"},
           {"{type: integer, default: x}", R"(a.default: must be of type integer, found "x")"},
           {"{type: integer, default: 1.5}", "must be of type integer"},
           {"{type: string, enum: [b], default: c}", R"(must be one of ["b"])"},
           {"{type: integer, minimum: 1, default: 0}", "must be at least 1, found 0"},
           {"{type: integer, maximum: 1, exclusiveMaximum: true, default: 1}", "must be less than 1"},
           {"{type: integer, multipleOf: 2, default: 3}", "must be a multiple of 2"},
           {"{type: string, maxLength: 1, default: bb}", R"(must meet maxLength: 1, found "bb")"},
           {"{type: array, items: {type: string}, minItems: 1, default: []}",
            "must meet minItems: 1, found []"},
           {"{type: array, items: {type: string}, default: [b, 1]}", "a.default[1]: must be of type string"},
           {"{type: object, default: {b: 1}}", "a.default.b: the schema has no such field"},
           {"{type: object, properties: {b: {type: string}}, default: {b: null}}",
            "a.default.b: must be of type"},
           {"{type: object, required: [b], properties: {b: {type: string, default: c}}, default: {}}",
            R"(the required field "b" is missing)"},
           {"{type: integer, oneOf: [{minimum: 2}, {maximum: 0}], default: 1}", "it fits no schema of oneOf"},
       }) {
    expect(with_field(schema), mistake);
  }
  expect(with_field("type: string", "subresource: {status: {}}"),
         "spec.versions[0].subresource: unknown field");
  expect(apply_merge_patch(with_field("type: string"), yaml("metadata: {name: checked.example.com}")),
         "metadata.name: expected");
}

TEST_F(CrdCheck, FindsMistakesThatEvenAStrictApiServerOverlooks) {
  for (const auto& [schema, mistake] :
       {std::pair{"{type: array, items: {type: string, const: b}}", "a.items.const: unknown keyword"},
        {"{x-kubernetes-int-or-string: true, default: true}", "must be of type integer or string"},
        {"{type: object, additionalProperties: {type: string, default: 1}}", "must be of type string"}}) {
    EXPECT_THAT(mistakes(with_field(schema)), testing::ElementsAre(testing::HasSubstr(mistake)));
  }
}

TEST_F(CrdCheck, FailsDavitCheckButDoesNotStopAHost) {
  const Json settings{{"mistake", "need-a-new-crd"},
                      {"crd", with_field("{type: integer, maximun: 5}").dump()}};
  Host host(cluster, careless(settings));
  cluster.wait_for_crd("checkeds.test.example");
  const Finished checked = run_davit({"check", "--config", host.config_file()});
  EXPECT_EQ(checked.status, 2);
  EXPECT_THAT(checked.err,
              testing::HasSubstr("plugin careless: CRD checkeds.test.example: spec.versions[0].schema."
                                 "openAPIV3Schema.properties.a.maximun: unknown keyword"));
  host.stop();
  EXPECT_TRUE(delete_crd("checkeds"));
}

}  // namespace
}  // namespace davit::test
