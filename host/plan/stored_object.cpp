#include "plan/stored_object.hpp"

#include "api/response.hpp"
#include "plan/builtin_kinds.hpp"
#include "plan/crd_schema.hpp"
#include "plan/merge.hpp"
#include "plan/status_errors.hpp"

#include <davit/base64.hpp>
#include <davit/metadata.hpp>
#include <davit/names.hpp>
#include <davit/patch.hpp>
#include <davit/text.hpp>
#include <davit/time.hpp>

#include <algorithm>

namespace davit::plan {
namespace {

using Verb = client::Operation::Verb;

Json patched(const api::Resource& resource, Verb verb, const Json& current, Json body) {
  if (verb == Verb::MergePatch) return apply_merge_patch(current, body);
  if (verb == Verb::JsonPatch) return apply_json_patch(current, body);
  if (verb != Verb::StrategicPatch) return body;
  if (!is_builtin_group(resource.group))
    throw api::status_error(415, "UnsupportedMediaType", "a custom resource takes no strategic merge patch");
  return merge_by_keys(current, body);
}

Error apply_conflict(const std::vector<FieldOwners::Conflict>& conflicts) {
  Json causes;
  std::vector<std::string> parts;
  for (const auto& [manager, field] : conflicts) {
    const std::string message = concat("conflict with ", quote(manager));
    causes.push({{"reason", "FieldManagerConflict"}, {"message", message}, {"field", field}});
    parts.push_back(concat(message, ": ", field));
  }
  const std::string message = concat("Apply failed with ", parts.size(),
                                     parts.size() == 1 ? " conflict: " : " conflicts: ", join(parts, "; "));
  Json status = api::status_error(409, "Conflict", message).status();
  return {message, std::move(status.set("details", {{"causes", std::move(causes)}}))};
}

Json applied(const api::Resource& resource, const client::Operation& operation, const Json& current,
             const Json& schema, const FieldOwners& owners) {
  const Json wanted = applied_fields(resource, operation);
  const FieldManager manager = manager_of(operation);
  const Json& rules = merge_schema(resource, schema);
  if (current.is_null() && !wanted["metadata"]["uid"].as_string().empty())
    throw api::status_error(409, "Conflict", "uid mismatch: the object has a UID, and does not exist");
  if (!operation.force) {
    if (const auto conflicts = owners.conflicts(manager, current, wanted, rules); !conflicts.empty())
      throw apply_conflict(conflicts);
  }
  return owners.apply(manager, current, wanted, rules);
}

// An apply cannot be merged without knowing each of its fields, so it is checked even if it is not strict.
void check_fields_are_known(const api::Resource& resource, const client::Operation& operation, Json object,
                            const Json& schema) {
  const std::vector<std::string> unknown = prune_and_default(object, schema);
  if (unknown.empty()) return;
  const std::string fields = join(unknown, ", ");
  if (operation.verb == Verb::Apply)
    throw api::status_error(500, {}, concat(fields, ": field not declared in schema"));
  const std::string cause = concat("strict decoding error: unknown field ", fields);
  if (operation.verb == Verb::Create || operation.verb == Verb::Update)
    throw api::status_error(400, "BadRequest", cause);
  throw invalid_object(resource, operation.name, cause);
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

FieldManager manager_of(const client::Operation& operation) {
  return {operation.field_manager, operation.verb == Verb::Apply, !operation.subresource.empty()};
}

Json applied_fields(const api::Resource& resource, const client::Operation& operation) {
  Json body = Json::parse(operation.body);
  if (!body.is_object()) throw Error(Code::Invalid, "expected an object");
  Json status = resource.has_status ? body.erase("status") : Json();
  if (operation.subresource.empty()) return body;
  const Json& metadata = body["metadata"];
  Json fields{
      {"metadata",
       {{"uid", metadata["uid"].as_string()}, {"resourceVersion", metadata["resourceVersion"].as_string()}}}};
  if (!status.is_null()) fields.set("status", std::move(status));
  return fields;
}

const Json& merge_schema(const api::Resource& resource, const Json& schema) {
  static const Json no_merged_lists = Json::object();
  return schema.is_null() && !is_builtin_group(resource.group) ? no_merged_lists : schema;
}

Json apply_operation(const api::Resource& resource, const client::Operation& operation, const Json& current,
                     const Json& schema, const FieldOwners& owners) {
  const std::string_view name = current["metadata"]["name"].as_string(operation.name);
  if (operation.verb == Verb::Create && !current.is_null()) throw already_exists(resource, name);
  const bool creates =
      operation.subresource.empty() && (operation.verb == Verb::Create || operation.verb == Verb::Apply);
  if ((current.is_null() && !creates) || (!operation.subresource.empty() && !resource.has_status))
    throw not_found(resource, name);

  Json object;
  try {
    object = operation.verb == Verb::Apply
                 ? applied(resource, operation, current, schema, owners)
                 : patched(resource, operation.verb, current, Json::parse(operation.body));
  } catch (const Error& error) {
    if (error.code() != Code::Invalid) throw;
    throw invalid_object(resource, name, error.what());
  }
  const auto differs = [&](std::string_view precondition) {
    const std::string_view given = object["metadata"][precondition].as_string();
    return !given.empty() && !current.is_null() && current["metadata"][precondition] != given;
  };
  if (differs("resourceVersion") || (differs("uid") && operation.verb == Verb::Update))
    throw conflict(resource, name);
  // To the API server, a patch with another UID is an attempt to change it. But the status of a custom
  // resource takes its metadata from the stored object.
  if (differs("uid") && (operation.subresource.empty() || is_builtin_group(resource.group)))
    throw invalid_object(resource, name, "metadata.uid: field is immutable");
  if (operation.strict || operation.verb == Verb::Apply)
    check_fields_are_known(resource, operation, object, schema);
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

void check_owners(const api::Resource& resource, const Json& object) {
  const auto is_controller = [](const Json& reference) { return reference["controller"].as_bool(); };
  if (std::ranges::count_if(object["metadata"]["ownerReferences"].items(), is_controller) > 1)
    throw invalid_object(resource, name_of(object),
                         "only one of metadata.ownerReferences may be the controller");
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
