#include "store.hpp"

#include <davit/metadata.hpp>

#include <algorithm>
#include <initializer_list>

namespace sidecar::atomix {
namespace {

// Keeps only the fields that the Store's CRD has. The API server would prune the others, so the stored status
// would never equal the desired one, and would be written again and again.
Json with_only(const Json& entries, std::initializer_list<std::string_view> fields) {
  Json kept = Json::array();
  for (const Json& entry : entries.items()) {
    Json copy = Json::object();
    for (const std::string_view field : fields) {
      if (!entry[field].is_null()) copy.set(field, entry[field]);
    }
    kept.push(std::move(copy));
  }
  return kept;
}

std::size_t count_ready(const Json& entries) {
  return static_cast<std::size_t>(
      std::ranges::count_if(entries.items(), [](const Json& entry) { return entry["ready"].as_bool(); }));
}

Json child_metadata(const Json& owner) {
  return {{"namespace", owner["metadata"]["namespace"]},
          {"name", owner["metadata"]["name"]},
          {"ownerReferences", Json::array({davit::controller_reference(owner)})}};
}

void copy_labels_and_annotations(const Json& from, Json& to) {
  for (const std::string_view field : {"labels", "annotations"}) {
    Json entries = from[field];
    // This annotation describes the source object, and would mislead `kubectl apply` on the copy.
    entries.erase("kubectl.kubernetes.io/last-applied-configuration");
    if (entries.empty()) {
      to.erase(field);
    } else {
      to.set(field, std::move(entries));
    }
  }
}

}  // namespace

Json protocol_object(const Json& store) {
  Json object = store["spec"]["protocol"];
  Json metadata = child_metadata(store);
  copy_labels_and_annotations(object["metadata"], metadata);
  object.erase("status");
  annotate(object.set("metadata", std::move(metadata)), made_for_key, store_kind.name);
  return object;
}

bool is_orphan_of(const Json& child, const Json& owner) {
  const auto owners = child["metadata"]["ownerReferences"].items();
  return owner["kind"] == annotation(child, made_for_key) && !is_deleting(child) &&
         std::ranges::none_of(owners,
                              [](const Json& reference) { return reference["controller"].as_bool(); });
}

Json adopted(Json child, const Json& owner) {
  // The reference goes first, since the first owner of a Primitive decides which RBAC rules apply to it.
  Json::Array& owners = child.edit("metadata").edit("ownerReferences").edit_items();
  owners.insert(owners.begin(), davit::controller_reference(owner));
  return child;
}

Json store_status(const Json& store, const Json& reported) {
  Json topology = store["status"]["protocol"];
  const std::int64_t revision = reported["revision"].as_int();
  if (revision > 0 && revision >= topology["revision"].as_int()) {
    topology = {{"revision", revision},
                {"replicas",
                 with_only(reported["replicas"], {"id", "nodeId", "host", "port", "extraPorts", "ready"})},
                {"partitions", with_only(reported["partitions"],
                                         {"id", "host", "port", "replicas", "readReplicas", "ready"})}};
  }
  const Json& replicas = topology["replicas"];
  const Json& partitions = topology["partitions"];
  const auto wholly_ready = [](const Json& entries) {
    return !entries.empty() && count_ready(entries) == entries.size();
  };
  return {{"ready", wholly_ready(replicas) && wholly_ready(partitions)},
          {"replicas", replicas.size()},
          {"readyReplicas", count_ready(replicas)},
          {"partitions", partitions.size()},
          {"readyPartitions", count_ready(partitions)},
          {"protocol", topology}};
}

Json primitive_of(const Json& typed, Json primitive) {
  if (primitive.is_null()) {
    primitive = {{"apiVersion", primitive_kind.api_version},
                 {"kind", primitive_kind.name},
                 {"metadata", child_metadata(typed).set("finalizers", Json::array({proxy_finalizer}))}};
  }
  copy_labels_and_annotations(typed["metadata"], primitive.edit("metadata"));
  annotate(primitive, made_for_key, typed["kind"].as_string());
  return primitive.set("spec", {{"type", typed["kind"]}, {"store", typed["spec"]["store"]}});
}

}  // namespace sidecar::atomix
