#include "plan/merge.hpp"

#include "plan/field_owners.hpp"

#include <davit/metadata.hpp>
#include <davit/testing/checks.hpp>

namespace davit::plan {
namespace {

using test::yaml;

TEST(MergeByKeys, MatchesTheItemsOfBuiltInLists) {
  const Json pod =
      yaml(R"({metadata: {finalizers: [a]}, spec: {tolerations: [{key: a}], volumes: [{name: v}, {name: w}],
    containers: [{name: a, image: old, args: [x], ports: [{containerPort: 80, protocol: TCP}]}]}})");
  const Json patch =
      yaml(R"({metadata: {finalizers: [b]}, spec: {tolerations: [{key: b}], $setElementOrder/volumes: [],
    volumes: [{name: v, $patch: delete}], containers: [{name: a, image: new, args: null, ports: [{containerPort: 80}]}, {name: b}]}})");
  EXPECT_EQ(merge_by_keys(pod, patch),
            yaml(R"({metadata: {finalizers: [a, b]}, spec: {tolerations: [{key: b}], volumes: [{name: w}],
    containers: [{name: a, image: new, ports: [{containerPort: 80, protocol: TCP}]}, {name: b}]}})"));
}

TEST(ServerSideApply, MatchesTheItemsOfACustomResourceOnlyWhereItsSchemaSaysSo) {
  const Json schema =
      yaml("properties: {parts: {x-kubernetes-list-type: map, x-kubernetes-list-map-keys: [id]}}");
  EXPECT_EQ(FieldOwners().apply({"test", true}, yaml("{parts: [{id: 1, a: 1}], containers: [{name: a}]}"),
                                yaml("{parts: [{id: 1, b: 2}, {id: 2}], containers: [{name: b}]}"), schema),
            yaml("{parts: [{id: 1, a: 1, b: 2}, {id: 2}], containers: [{name: b}]}"));
}

TEST(ApplyAsKubectl, RemovesOnlyWhatWasAppliedBefore) {
  Json live = yaml(R"({metadata: {labels: {mine: a, theirs: b}}, spec: {paused: true, nodeName: n1,
    containers: [{name: a, args: [x], pullPolicy: Always}, {name: dropped}, {name: injected}]}})");
  annotate(live, "kubectl.kubernetes.io/last-applied-configuration",
           yaml("{metadata: {labels: {mine: a}}, spec: {paused: true, containers: [{name: a, args: [x]}, "
                "{name: dropped}]}}")
               .dump());
  const Json wanted = yaml("{metadata: {}, spec: {containers: [{name: a}]}}");

  const Json builtin = apply_as_kubectl(live, wanted, true);
  EXPECT_EQ(builtin["metadata"]["labels"], yaml("theirs: b"));
  EXPECT_EQ(builtin["spec"],
            yaml("{nodeName: n1, containers: [{name: a, pullPolicy: Always}, {name: injected}]}"));
  EXPECT_EQ(apply_as_kubectl(live, wanted, false)["spec"], yaml("{nodeName: n1, containers: [{name: a}]}"));
}

}  // namespace
}  // namespace davit::plan
