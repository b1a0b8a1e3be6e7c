// Reads objects into generated structs and writes them again, which must lose and invent nothing.

#include "generated.hpp"
#include "os/file.hpp"
#include "support/paths.hpp"

#include <davit/k8s/apps_v1.hpp>
#include <davit/k8s/autoscaling_v2.hpp>
#include <davit/k8s/batch_v1.hpp>
#include <davit/k8s/coordination_v1.hpp>
#include <davit/k8s/discovery_v1.hpp>
#include <davit/k8s/networking_v1.hpp>
#include <davit/k8s/policy_v1.hpp>
#include <davit/k8s/rbac_v1.hpp>
#include <davit/k8s/storage_v1.hpp>
#include <davit/patch.hpp>
#include <davit/testing.hpp>

#include <algorithm>
#include <filesystem>
#include <set>

namespace davit::test {
namespace {

struct Typed {
  Kind kind;
  Json (*round_trip)(const Json&);

  [[nodiscard]] std::string group_path() const {
    return concat(kind.api_version == "v1" ? "api/" : "apis/", kind.api_version);
  }
};

template <class... Struct>
std::vector<Typed> typed() {
  return {{Struct::kind, [](const Json& object) { return to_json(from_json<Struct>(object)); }}...};
}

// A struct does not tell an empty list or map from an absent one. An empty object that is not a map must
// stay.
Json without_empty_collections(const Json& value) {
  if (value.empty()) return value;
  Json result = value.is_array() ? Json::array() : Json::object();
  for (const Json& item : value.items()) result.push(without_empty_collections(item));
  for (const auto& [key, member] : value.members()) {
    if (!member.is_null() && !(member.is_array() && member.empty()))
      result.set(key, without_empty_collections(member));
  }
  return result;
}

// Returns a value that has every field of the schema. Each scalar is a zero, which is the easiest value to
// lose.
Json filled(const Json& schema, const Json& definitions) {
  const std::string_view reference = schema["allOf"].item(0)["$ref"].as_string(schema["$ref"].as_string());
  if (reference.ends_with(".Quantity")) return "0";
  if (reference.ends_with(".MicroTime")) return "2026-01-01T00:00:00.000000Z";
  if (!reference.empty()) return filled(definitions[reference.substr(reference.rfind('/') + 1)], definitions);
  if (!schema["enum"].empty()) return schema["enum"].item(0);
  if (schema["format"] == "date-time") return "1970-01-01T00:00:00Z";
  if (schema["format"] == "int-or-string" || schema.contains("x-kubernetes-int-or-string")) return "0";
  if (schema["type"] == "string") return "";
  if (schema["type"] == "boolean") return false;
  if (schema["type"] == "integer" || schema["type"] == "number") return 0;
  if (schema["type"] == "array") return Json::array({filled(schema["items"], definitions)});
  Json object = Json::object();
  if (schema["additionalProperties"].is_object())
    object.set("key", filled(schema["additionalProperties"], definitions));
  for (const auto& [name, property] : schema["properties"].members())
    object.set(name, filled(property, definitions));
  // A StatefulSet contains whole PersistentVolumeClaims, whose struct knows their kind.
  const Json& kind = schema["x-kubernetes-group-version-kind"].item(0);
  if (kind["kind"] == "PersistentVolumeClaim")
    object.set("apiVersion", kind["version"]).set("kind", kind["kind"]);
  return object;
}

void expect_round_trip(const Typed& type, Json object) {
  object.set("apiVersion", type.kind.api_version).set("kind", type.kind.name);
  const Json lost =
      json_diff(without_empty_collections(object), without_empty_collections(type.round_trip(object)));
  EXPECT_TRUE(lost.empty()) << type.kind.name << ": " << lost.dump();
}

// Checks every stored object of each kind, and one with every field that the API server knows. Returns the
// kinds of which no object is stored.
std::vector<std::string_view> expect_round_trips(const std::vector<Typed>& types) {
  ControlPlane& cluster = ControlPlane::shared();
  std::vector<std::string_view> without_objects;
  for (const Typed& type : types) {
    const Json::Array stored = cluster.list(concat("/", type.group_path(), "/", type.kind.plural));
    if (stored.empty()) without_objects.push_back(type.kind.name);
    for (const Json& object : stored) expect_round_trip(type, object);

    // The API server adds a new CRD to its OpenAPI document a moment after it serves it.
    Json full;
    must(eventually([&] {
      const Json definitions = cluster.get("/openapi/v3/" + type.group_path())["components"]["schemas"];
      for (const auto& [name, schema] : definitions.members()) {
        const Json& described = schema["x-kubernetes-group-version-kind"].item(0);
        if (described["kind"] == type.kind.name && described["group"] == group_of(type.kind.api_version))
          full = filled(schema, definitions);
      }
      return full.contains("metadata");
    }));
    expect_round_trip(type, full);
  }
  return without_objects;
}

std::vector<Json> objects_in(const std::string& file) {
  std::vector<Json> objects;
  for (const Json& document : yaml_documents(os::read_file(file))) {
    if (document["kind"] != "List") objects.push_back(document);
    objects.insert(objects.end(), document["items"].items().begin(), document["items"].items().end());
  }
  return objects;
}

TEST(RoundTrip, OfEveryBuiltInKind) {
  using namespace k8s;
  for (const Json& object : objects_in(source_path("tests/integration/sdk/builtin_objects.yaml")))
    ControlPlane::shared().apply(object);
  const auto types =
      typed<CSIDriver, CSINode, CSIStorageCapacity, ClusterRole, ClusterRoleBinding, ComponentStatus,
            ConfigMap, ControllerRevision, CronJob, DaemonSet, Deployment, EndpointSlice, Endpoints, Event,
            HorizontalPodAutoscaler, IPAddress, Ingress, IngressClass, Job, Lease, LimitRange, Namespace,
            NetworkPolicy, Node, PersistentVolume, PersistentVolumeClaim, Pod, PodDisruptionBudget,
            PodTemplate, ReplicaSet, ReplicationController, ResourceQuota, Role, RoleBinding, Secret, Service,
            ServiceAccount, ServiceCIDR, StatefulSet, StorageClass, VolumeAttachment,
            VolumeAttributesClass>();
  EXPECT_THAT(expect_round_trips(types), testing::IsEmpty());

  std::size_t shipped = 0;
  for (const auto& header : std::filesystem::directory_iterator(source_path("sdk/include/davit/k8s"))) {
    const std::string text = os::read_file(header.path());
    for (std::size_t at = 0; (at = text.find("::davit::Kind kind{", at + 1)) != std::string::npos;) ++shipped;
  }
  EXPECT_EQ(types.size(), shipped);
}

TEST(RoundTrip, OfEachOfOurOwnCrds) {
  ControlPlane& cluster = ControlPlane::shared();
  for (const char* const plugin : {"operator", "pvcscaling", "sandbox-extensions", "sidecar-atomix"}) {
    for (const Json& object : objects_in(source_path(concat("deploy/chart/manifests/", plugin, ".yaml")))) {
      if (object["kind"] == "CustomResourceDefinition") cluster.apply(object);
    }
  }
  const auto types = typed<api::Agent, api::Counter, api::Election, api::IndexedMap, api::List, api::Lock,
                           api::Map, api::Movie, api::Play, api::PodDiskInspector, api::Primitive, api::Proxy,
                           api::Sandbox, api::SandboxClaim, api::SandboxTemplate, api::SandboxWarmPool,
                           api::Set, api::StoragePlugin, api::StorageProfile, api::Store, api::Value>();
  std::size_t examples = 0;
  for (const auto& file : std::filesystem::recursive_directory_iterator(source_path("examples"))) {
    if (!file.is_regular_file()) continue;
    for (const Json& object : objects_in(file.path())) {
      const auto is_its_type = [&](const Typed& type) {
        return object["kind"] == type.kind.name && object["apiVersion"] == type.kind.api_version;
      };
      if (std::ranges::none_of(types, is_its_type)) continue;
      cluster.apply(object);
      ++examples;
    }
  }
  EXPECT_GE(examples, 10U);
  expect_round_trips(types);
}

// The schemas also have fields of later releases, which the structs lack. So this compares only the outermost
// fields.
TEST(RoundTrip, OfEachBuiltInTypeThatACrdCanReferTo) {
  const Json crd = ControlPlane::shared().apply(Json::parse(api::Referrer::crd));
  const Json full = filled(crd["spec"]["versions"].item(0)["schema"]["openAPIV3Schema"], {});
  const Json read = typed<api::Referrer>().front().round_trip(full);
  const std::set<std::string> newer{"bindMountOptions", "evictionResponders", "schedulingGroup",
                                    "workloadRef"};
  EXPECT_EQ(read["quantity"], "0");
  for (const auto& [name, value] : full.members()) {
    EXPECT_TRUE(name == "quantity" || !value.empty()) << name;
    for (const Json::Member& field : value.members())
      EXPECT_NE(read[name].contains(field.key), newer.contains(field.key)) << name << "." << field.key;
  }
}

TEST(RoundTrip, OfAwkwardNamesAndShapes) {
  const Json crd = yaml(os::read_file(source_path("tests/integration/sdk/awkward_crds.yaml")));
  EXPECT_EQ(Json::parse(api::Awkward::crd), crd);
  const Json& schema = crd["spec"]["versions"].item(0)["schema"]["openAPIV3Schema"];
  expect_round_trip(typed<api::Awkward>().front(), filled(schema, {}));

  const api::Awkward::Spec spec{.ref = "a",
                                ._3d = true,
                                .choice = "\"quoted\"",
                                .class_ = 1,
                                .template_ = "b",
                                .x_y_2 = "c",
                                .x_y = "d"};
  EXPECT_EQ(
      to_json(spec),
      yaml(R"({$ref: a, 3d: true, choice: '"quoted"', class: 1, template: b, x-y: c, x_y: d, needed: []})"));

  const Json free_form =
      yaml(R"(spec: {needed: [a], nulls: [a, null], anything: [1], partly: {known: a, unknown: {b: 1}},
                                        embedded: {apiVersion: v1, kind: A, metadata: {name: a}}})");
  expect_round_trip(typed<api::Awkward>().front(), free_form);
  expect_round_trip(typed<api::v0::Status>().front(), yaml("{metadata: {name: a}, spec: {any: thing}}"));
  expect_round_trip(typed<api::forest_v2::Tree>().front(),
                    yaml("root: {length: 1, twigs: [{next: {length: 2}}], tree: {root: {}}}"));
}

}  // namespace
}  // namespace davit::test
