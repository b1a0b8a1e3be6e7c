#include "plan/local_writer.hpp"

#include "plan/builtin_kinds.hpp"
#include "plan/crd_schema.hpp"
#include "plan/merge.hpp"
#include "plan/status_errors.hpp"
#include "plan/stored_object.hpp"

#include <davit/metadata.hpp>
#include <davit/text.hpp>
#include <davit/time.hpp>

#include <algorithm>

namespace davit::plan {
namespace {

using Verb = client::Operation::Verb;

// The UIDs of planned objects are easy to tell from real ones.
std::string planned_uid(std::uint64_t serial) {
  const std::string digits = concat(serial);
  return concat("00000000-0000-0000-0000-", std::string(12 - digits.size(), '0'), digits);
}

Write other_subresource_write(const api::Resource& resource, const client::Operation& operation,
                              const Author& author) {
  Json body = operation.verb == Verb::Delete ? Json() : Json::parse(operation.body);
  return {.verb = operation.verb == Verb::Create ? Write::Verb::Create : Write::Verb::Update,
          .api_version = resource.api_version(),
          .kind = resource.kind,
          .ns = operation.ns,
          .name = operation.name,
          .subresource = operation.subresource,
          .authors = {author},
          .after = body.is_object() ? std::move(body) : Json{{"patch", std::move(body)}}};
}

}  // namespace

json::ObjectPtr LocalWriter::perform(const api::Resource& resource, const client::Operation& operation,
                                     const Author& author, const os::CancelScope& scope) {
  // This throws for a name or namespace that a running host would not send.
  static_cast<void>(client::to_request(resource, operation));
  if (!operation.subresource.empty() && operation.subresource != "status") {
    Write write = other_subresource_write(resource, operation, author);
    json::ObjectPtr reply = json::Object::read(write.after.dump());
    if (!operation.dry_run) log_.record_request(std::move(write));
    return reply;
  }

  Key key{resource.namespaced ? operation.ns : "", operation.name};
  if (operation.verb == Verb::Create && operation.subresource.empty())
    key = with_name(resource, {key.ns}, Json::parse(operation.body));
  const Admission::Request request{.resource = resource,
                                   .key = key,
                                   .subresource = operation.subresource,
                                   .dry_run = operation.dry_run,
                                   .is_by_user = author == Author()};
  while (true) {
    scope.check();
    auto reply = operation.verb == Verb::Delete ? try_delete(request, operation, author, scope)
                                                : try_write(request, operation, author, scope);
    if (reply) return std::move(*reply);
  }
}

Key LocalWriter::with_name(const api::Resource& resource, Key key, const Json& object) {
  constexpr std::size_t longest_prefix = 58;
  constexpr std::size_t suffix_length = 5;
  key.name = name_of(object);
  if (!key.name.empty()) return key;
  const std::string_view prefix = object["metadata"]["generateName"].as_string();
  if (prefix.empty()) throw invalid_object(resource, {}, "name or generateName is required");
  // A generated suffix never has a 0, so these names cannot be those of the cluster's objects.
  const std::string number = concat(++serial_);
  key.name = concat(truncate(prefix, longest_prefix),
                    std::string(suffix_length - std::min(number.size(), suffix_length - 1), '0'), number);
  overlay_.assume(resource, key, nullptr);
  return key;
}

std::optional<json::ObjectPtr> LocalWriter::try_write(Admission::Request request,
                                                      const client::Operation& operation,
                                                      const Author& author, const os::CancelScope& scope) {
  const api::Resource& resource = request.resource;
  json::ObjectPtr current = overlay_.get(resource, request.key, scope);
  const Json& before = request.old_object = read(resource, current, scope);
  const Json& schema = kinds_.schema_of(resource, scope);
  const bool is_apply = operation.verb == Verb::Apply;
  const FieldOwners owners = is_apply ? owners_for_apply(resource, current, author, schema) : FieldOwners();
  Json object = prepare(request, apply_operation(resource, operation, before, schema, owners), scope);
  admit(request, object, scope);
  const auto record_owner = [&](const json::ObjectPtr& after) {
    owners_.record(
        {manager_of(operation), current, after, is_apply ? applied_fields(resource, operation) : Json()});
  };
  if (object == before) {
    // An apply shares the fields that already have its values, and gives up those that it leaves out.
    if (is_apply && !request.dry_run) record_owner(current);
    return current;
  }

  const bool is_gone = is_deleting(object) && object["metadata"]["finalizers"].empty() &&
                       object["metadata"]["deletionGracePeriodSeconds"].as_int() == 0;
  json::ObjectPtr stored = with_new_version(object);
  if (request.dry_run) return stored;
  kinds_.add_if_crd(object);
  const std::scoped_lock lock(commit_mutex_);
  if (!overlay_.replace(resource, request.key, current, is_gone ? nullptr : stored)) return std::nullopt;
  record_owner(stored);
  log_.record_change(resource, author, !request.subresource.empty(),
                     current ? json::Object::read(before.dump()) : nullptr, stored);
  return stored;
}

FieldOwners LocalWriter::owners_for_apply(const api::Resource& resource, const json::ObjectPtr& object,
                                          const Author& author, const Json& schema) {
  if (!object) return {};
  if (!owners_.is_complete(object->uid())) {
    findings_.add_warning(
        {author.plugin},
        "it uses server-side apply, and a plan does not show the fields that an apply would remove");
  }
  return owners_.owners_of(object->uid(), merge_schema(resource, schema));
}

void LocalWriter::orphan_dependents(const json::Object& owner, const os::CancelScope& scope) {
  for (const json::ObjectPtr& known : overlay_.known_objects()) {
    if (known->text().find(owner.uid()) == std::string_view::npos) continue;
    Json object = Json::parse(known->text());
    Json& metadata = object.edit("metadata");
    Json references = metadata.erase("ownerReferences");
    if (std::erase_if(references.edit_items(), [&](const Json& one) { return one["uid"] == owner.uid(); }) ==
        0)
      continue;
    if (!references.empty()) metadata.set("ownerReferences", std::move(references));
    const auto resource = kinds_.resolve(object["apiVersion"].as_string(), object["kind"].as_string(), scope);
    const json::ObjectPtr stored = with_new_version(std::move(object));
    const std::scoped_lock lock(commit_mutex_);
    if (overlay_.replace(*resource, {std::string(known->ns()), std::string(known->name())}, known, stored))
      owners_.record({{"kube-controller-manager"}, known, stored});
  }
}

// A plan has no kubelet or garbage collector to wait for, so only finalizers keep a deleted object.
std::optional<json::ObjectPtr> LocalWriter::try_delete(Admission::Request request,
                                                       const client::Operation& operation,
                                                       const Author& author, const os::CancelScope& scope) {
  const api::Resource& resource = request.resource;
  json::ObjectPtr current = overlay_.get(resource, request.key, scope);
  if (!current) throw not_found(resource, request.key.name);
  if ((!operation.uid.empty() && operation.uid != current->uid()) ||
      (!operation.version.empty() && operation.version != current->version())) {
    throw conflict(resource, request.key.name);
  }
  Json object = request.old_object = Json::parse(current->text());
  Json nothing;
  admission_.mutate(request, nothing, scope);
  admission_.validate(request, nothing, scope);
  if (request.dry_run || is_deleting(object)) return current;
  if (operation.propagation == "Orphan") orphan_dependents(*current, scope);

  Json& metadata = object.edit("metadata").set("deletionTimestamp", format_time(now()));
  if (metadata.contains("generation")) metadata.set("generation", metadata["generation"].as_int() + 1);
  const bool is_gone = metadata["finalizers"].empty();
  json::ObjectPtr stored = with_new_version(std::move(object));
  const std::scoped_lock lock(commit_mutex_);
  if (!overlay_.replace(resource, request.key, current, is_gone ? nullptr : stored)) return std::nullopt;
  log_.record_delete(resource, author, current);
  return stored;
}

void LocalWriter::apply(const api::Resource& resource, const Key& key, const Json& wanted, bool keeps_status,
                        const os::CancelScope& scope) {
  Json pruned = wanted;
  if (resource.has_status) pruned.erase("status");
  // kubectl refuses an unknown field, which is most often a typing mistake.
  if (const auto unknown = prune_and_default(pruned, kinds_.schema_of(resource, scope)); !unknown.empty())
    throw invalid_object(resource, key.name, concat("unknown field ", join(unknown, ", ")));

  while (true) {
    const json::ObjectPtr current = overlay_.get(resource, key, scope);
    const Admission::Request request{
        .resource = resource, .key = key, .old_object = read(resource, current, scope), .is_by_user = true};
    const Json& before = request.old_object;
    Json object = prepare(request, apply_as_kubectl(before, wanted, is_builtin_group(resource.group)), scope);
    if (keeps_status && wanted.contains("status")) object.set("status", wanted["status"]);
    if (object == before) return;

    const json::ObjectPtr applied = json::Object::read(object.dump());
    const std::vector<Author> webhooks = admit(request, object, scope);
    const json::ObjectPtr stored = with_new_version(std::move(object));
    const std::scoped_lock lock(commit_mutex_);
    if (!overlay_.replace(resource, key, current, stored)) continue;
    owners_.record({{"kubectl-client-side-apply"}, current, stored});
    for (const Author& webhook : webhooks) log_.record_change(resource, webhook, false, applied, stored);
    return;
  }
}

Json LocalWriter::read(const api::Resource& resource, const json::ObjectPtr& object,
                       const os::CancelScope& scope) {
  if (!object) return {};
  Json whole = Json::parse(object->text());
  prune_and_default(whole, kinds_.schema_of(resource, scope));
  return whole;
}

Json LocalWriter::prepare(const Admission::Request& request, Json object, const os::CancelScope& scope) {
  const api::Resource& resource = request.resource;
  if (!object.is_object() || (!object["metadata"].is_object() && !object["metadata"].is_null()))
    throw invalid_object(resource, request.key.name, "expected an object with metadata");
  object = keep_protected_fields(resource, request.key, !request.subresource.empty(), request.old_object,
                                 std::move(object));
  if (request.old_object.is_null()) initialise(resource, planned_uid(++serial_), object);
  prune_and_default(object, kinds_.schema_of(resource, scope));
  return object;
}

std::vector<Author> LocalWriter::admit(const Admission::Request& request, Json& object,
                                       const os::CancelScope& scope) {
  const api::Resource& resource = request.resource;
  std::vector<Author> webhooks = admission_.mutate(request, object, scope);
  const Json& schema = kinds_.schema_of(resource, scope);
  prune_and_default(object, schema);
  // The API server does not refuse an update for what was already wrong before it.
  const std::vector<std::string> known =
      request.old_object.is_null() ? std::vector<std::string>() : violations_of(request.old_object, schema);
  std::vector<std::string> violations = violations_of(object, schema);
  std::erase_if(violations, [&](const std::string& one) { return std::ranges::count(known, one) > 0; });
  if (!violations.empty()) throw invalid_object(resource, request.key.name, join(violations, "; "));
  // An existing object has shown that its name is valid, even where its kind has rules of its own for names.
  if (request.old_object.is_null()) check_name(resource, object);
  check_labels(resource, object);
  check_owners(resource, object);
  update_generation(request.old_object, object);
  admission_.validate(request, object, scope);
  return webhooks;
}

json::ObjectPtr LocalWriter::with_new_version(Json object) {
  object.edit("metadata").set("resourceVersion", overlay_.next_version());
  return json::Object::read(object.dump());
}

}  // namespace davit::plan
