#include "plan/crd_schema.hpp"

#include <davit/testing/checks.hpp>

namespace davit::plan {
namespace {

using test::yaml;

Json widget_schema() {
  return yaml(R"(
    type: object
    properties:
      metadata: {type: object}
      spec:
        type: object
        required: [name]
        properties:
          name: {type: string, maxLength: 2}
          size: {type: integer, default: 1, minimum: 0, maximum: 9}
          port: {x-kubernetes-int-or-string: true}
          note: {type: string, nullable: true, default: none}
          mode: {type: string, enum: [Fast, Slow]}
          limits: {type: object, default: {}, properties: {cpu: {type: string, default: '1'}}}
          parts: {type: array, items: {type: object, properties: {kind: {type: string, default: bolt}}}}
          counts: {type: object, additionalProperties: {type: integer}}
          raw: {type: object, x-kubernetes-preserve-unknown-fields: true})");
}

TEST(CrdSchema, FillsInDefaultsAndPrunesUnknownFieldsAndNulls) {
  Json object = yaml(R"({apiVersion: a/v1, kind: Widget, metadata: {name: w}, other: 1,
    spec: {name: null, size: null, note: null, parts: [{typo: 1}], counts: {a: 1}, raw: {any: {thing: null}}}})");
  EXPECT_THAT(prune_and_default(object, widget_schema()),
              testing::ElementsAre("other", "spec.parts[0].typo"));
  EXPECT_EQ(object, yaml(R"({apiVersion: a/v1, kind: Widget, metadata: {name: w}, spec: {size: 1, note: null,
    limits: {cpu: '1'}, parts: [{kind: bolt}], counts: {a: 1}, raw: {any: {thing: null}}}})"));
}

TEST(CrdSchema, NamesEachViolationWithoutItsValue) {
  EXPECT_THAT(violations_of(yaml("spec: {name: a, size: 3.0, port: http, note: null}"), widget_schema()),
              testing::IsEmpty());
  EXPECT_THAT(violations_of(yaml("spec: {size: 10, port: true, mode: secret, counts: {a: x}, parts: [1]}"),
                            widget_schema()),
              testing::ElementsAre(
                  "spec.name is required", "spec.counts.a must be of type integer",
                  R"(spec.mode must be one of ["Fast","Slow"])", "spec.parts[0] must be of type object",
                  "spec.port must be of type integer or string", "spec.size must be at most 9"));
  EXPECT_THAT(violations_of(yaml("spec: {name: éé}"), widget_schema()), testing::IsEmpty());
  EXPECT_THAT(violations_of(yaml("spec: {name: abc}"), widget_schema()),
              testing::ElementsAre("spec.name must meet maxLength: 2"));
}

}  // namespace
}  // namespace davit::plan
