#include "plan/stored_object.hpp"

#include "api/response.hpp"
#include "plan/builtin_kinds.hpp"
#include "plan/merge.hpp"
#include "plan/status_errors.hpp"

#include <davit/base64.hpp>
#include <davit/metadata.hpp>
#include <davit/names.hpp>
#include <davit/patch.hpp>
#include <davit/text.hpp>
#include <davit/time.hpp>

namespace davit::plan {
namespace {

using Verb = client::Operation::Verb;

Json patched(const api::Resource& resource, Verb verb, const Json& current, Json body, const Json& schema) {
  if (verb == Verb::MergePatch) return apply_merge_patch(current, body);
  if (verb == Verb::JsonPatch) return apply_json_patch(current, body);
  if (verb == Verb::Create || verb == Verb::Update) return body;
  if (is_builtin_group(resource.group)) return merge_by_keys(current, body, {});
  if (verb == Verb::StrategicPatch)
    throw api::status_error(415, "UnsupportedMediaType", "a custom resource takes no strategic merge patch");
  return merge_by_keys(current, body, schema.is_null() ? Json::object() : schema);
}

void copy_member(const Json& from, Json& to, std::string_view key) {
  if (from.contains(key)) {
    to.set(key, from[key]);
  } else {
    to.erase(key);
  }
}

// The API server decodes metadata into Go structs, which omit what is empty.
void drop_empty_members(Json& metadata) {
  const Json given = metadata;
  for (const auto& [key, value] : given.members()) {
    if (value.is_null() || (value.empty() && (value.is_array() || value.is_object()))) metadata.erase(key);
  }
}

void encode_string_data(const api::Resource& resource, std::string_view name, Json& secret) {
  const Json plain = secret.erase("stringData");
  for (const auto& [key, value] : plain.members()) {
    if (!value.is_string())
      throw invalid_object(resource, name, concat("stringData.", key, " must be a string"));
    secret.edit("data").set(key, encode_base64(value.as_string()));
  }
  if (secret["type"].is_null()) secret.set("type", "Opaque");
}

}  // namespace

Json apply_operation(const api::Resource& resource, const client::Operation& operation, const Json& current,
                     const Json& schema) {
  const std::string_view name = current["metadata"]["name"].as_string(operation.name);
  if (operation.verb == Verb::Create && !current.is_null()) throw already_exists(resource, name);
  const bool creates =
      operation.subresource.empty() && (operation.verb == Verb::Create || operation.verb == Verb::Apply);
  if ((current.is_null() && !creates) || (!operation.subresource.empty() && !resource.has_status))
    throw not_found(resource, name);

  Json object;
  try {
    object = patched(resource, operation.verb, current, Json::parse(operation.body), schema);
  } catch (const Error& error) {
    if (error.code() != Code::Invalid) throw;
    throw invalid_object(resource, name, error.what());
  }
  for (const std::string_view precondition : {"resourceVersion", "uid"}) {
    const std::string_view given = object["metadata"][precondition].as_string();
    if (!given.empty() && !current.is_null() && current["metadata"][precondition] != given)
      throw conflict(resource, name);
  }
  return object;
}

Json keep_protected_fields(const api::Resource& resource, const Key& key, bool is_status, const Json& current,
                           Json object) {
  if (is_status) {
    Json stored = current;
    copy_member(object, stored, "status");
    return stored;
  }
  if (resource.has_status) copy_member(current, object, "status");
  if (resource.group.empty() && resource.kind == "Secret") encode_string_data(resource, key.name, object);
  object.set("apiVersion", resource.api_version()).set("kind", resource.kind);

  Json& metadata = object.edit("metadata").set("name", key.name).set("namespace", key.ns);
  if (key.ns.empty()) metadata.erase("namespace");
  for (const std::string_view field : {"creationTimestamp", "deletionGracePeriodSeconds", "deletionTimestamp",
                                       "generation", "managedFields", "resourceVersion", "uid"}) {
    copy_member(current["metadata"], metadata, field);
  }
  drop_empty_members(metadata);
  return object;
}

void check_name(const api::Resource& resource, const Json& object) {
  const std::string_view name = name_of(object);
  // The names of these kinds may have colons, as "system:node" does.
  const bool takes_any_name = resource.group == "rbac.authorization.k8s.io" ||
                              resource.group == "certificates.k8s.io" || resource.kind == "Event" ||
                              resource.kind == "IPAddress";
  if (!takes_any_name && !is_dns_subdomain(name))
    throw invalid_object(resource, name, "metadata.name must be a lowercase RFC 1123 subdomain");
  if (resource.namespaced && !is_dns_label(object["metadata"]["namespace"].as_string()))
    throw invalid_object(resource, name, "metadata.namespace must be a lowercase RFC 1123 label");
}

void check_labels(const api::Resource& resource, const Json& object) {
  for (const auto& [key, value] : object["metadata"]["labels"].members()) {
    if (!is_label_key(key) || !is_label_value(value.as_string()))
      throw invalid_object(resource, name_of(object), concat("the label ", quote(key), " is not valid"));
  }
}

void initialise(const api::Resource& resource, std::string_view uid, Json& object) {
  Json& metadata = object.edit("metadata").set("uid", uid).set("creationTimestamp", format_time(now()));
  if (resource.has_status || !is_builtin_group(resource.group)) metadata.set("generation", 1);
  if (!resource.group.empty()) return;
  if (resource.kind == "Namespace")
    metadata.edit("labels").set("kubernetes.io/metadata.name", Json(metadata["name"]));
  if (resource.kind == "Pod" || resource.kind == "PersistentVolumeClaim")
    object.set("status", {{"phase", "Pending"}});
}

void update_generation(const Json& current, Json& object) {
  const auto content = [](Json whole) {
    whole.erase("metadata");
    whole.erase("status");
    return whole;
  };
  const Json& generation = current["metadata"]["generation"];
  if (!generation.is_null() && content(current) != content(object))
    object.edit("metadata").set("generation", generation.as_int() + 1);
}

}  // namespace davit::plan
