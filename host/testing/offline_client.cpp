#include "offline_client.hpp"

#include "api/response.hpp"
#include "bridge/client_wrappers.hpp"
#include "net/url.hpp"

#include <davit/text.hpp>
#include <davit/time.hpp>

#include <algorithm>

namespace davit::offline {
namespace {

using Verb = client::Operation::Verb;

Json audit_entry(std::string_view verb, std::string_view resource, std::string_view ns,
                 std::string_view uri) {
  return {{"verb", verb}, {"resource", resource}, {"namespace", ns},
          {"uri", uri},   {"code", 200},          {"received", format_micro_time(now())}};
}

bool blocks_deletion_of(const Json& references, const Json& uid) {
  return std::ranges::any_of(references.items(), [&](const Json& reference) {
    return reference["uid"] == uid && reference["blockOwnerDeletion"].as_bool();
  });
}

}  // namespace

json::ObjectPtr OfflineClient::perform(const api::Resource& resource, const client::Operation& operation,
                                       const os::CancelScope& scope) {
  api::Request request = client::to_request(resource, operation);
  net::append_query(request.path, request.query);
  Json entry =
      audit_entry(bridge::rbac_verb_of(operation.verb), request.resource, request.flow.ns, request.path);
  entry.set("name", operation.name);
  try {
    json::ObjectPtr current;
    if (operation.verb != Verb::Create)
      current = host_.overlay.get(resource, {request.flow.ns, operation.name}, scope);
    if (operation.verb != Verb::Get && operation.verb != Verb::Delete && operation.subresource.empty())
      authorize(resource, operation, current ? Json::parse(current->text()) : Json(), scope);
    json::ObjectPtr reply = ClientWrapper::perform(resource, operation, scope);
    if (!current && reply) entry.set("code", 201);
    if (operation.name.empty() && reply) entry.set("name", reply->name());
    requests_.add(std::move(entry));
    return reply;
  } catch (const Error& error) {
    requests_.add(entry.set("code", error.http_code()));
    throw;
  }
}

// The checks of owner references are those of the admission plugin OwnerReferencesPermissionEnforcement.
void OfflineClient::authorize(const api::Resource& resource, const client::Operation& operation,
                              const Json& current, const os::CancelScope& scope) const {
  const bool creates = operation.verb == Verb::Create || operation.verb == Verb::Apply;
  if (current.is_null() && !creates) return;
  if (current.is_null())
    require({"create", resource.group, resource.plural, operation.ns, operation.name},
            "create an object by an apply");

  const Json body = Json::parse(operation.body);
  const Json& old_references = current["metadata"]["ownerReferences"];
  for (const Json& reference : body["metadata"]["ownerReferences"].items()) {
    if (!current.is_null() && std::ranges::count(old_references.items(), reference) == 0)
      require({"delete", resource.group, resource.plural, operation.ns, operation.name},
              "change an object's owners");
    if (!reference["blockOwnerDeletion"].as_bool() || blocks_deletion_of(old_references, reference["uid"]))
      continue;
    const auto owner =
        host_.kinds.resolve(reference["apiVersion"].as_string(), reference["kind"].as_string(), scope);
    require({"update", owner->group, owner->plural + "/finalizers", owner->namespaced ? operation.ns : "",
             std::string(reference["name"].as_string())},
            "set blockOwnerDeletion");
  }
}

void OfflineClient::require(const bridge::RequestAttributes& attributes, std::string_view purpose) const {
  if (plugin_.declarations().rbac.allows(attributes)) return;
  throw api::status_error(403, "Forbidden",
                          concat("to ", purpose, ", the plugin must declare the verb ", attributes.verb,
                                 " on ", attributes.resource));
}

std::vector<json::ObjectPtr> OfflineClient::list(const api::Resource& resource, const cache::WatchSpec& spec,
                                                 const os::CancelScope& scope) {
  requests_.add(audit_entry("list", resource.plural, spec.ns, resource.collection_path(spec.ns)));
  return ClientWrapper::list(resource, spec, scope);
}

void OfflineClient::record_event(const client::EventInput& event) {
  const std::string time = format_time(now());
  // The names sort in the order of the Events, and so does a list of them.
  const Json object{{"metadata", {{"name", "event-" + host_.overlay.next_version()}}},
                    {"involvedObject", event.object},
                    {"type", event.warning ? "Warning" : "Normal"},
                    {"reason", event.reason},
                    {"message", event.message},
                    {"source", {{"component", event.source}}},
                    {"reportingComponent", event.source},
                    {"count", 1},
                    {"firstTimestamp", time},
                    {"lastTimestamp", time}};
  host_.writer.perform(*host_.kinds.resolve("v1", "Event", {}),
                       {.verb = Verb::Create,
                        .ns = std::string(event.object["namespace"].as_string("default")),
                        .body = object.dump()},
                       {plugin_.name()}, {});
}

}  // namespace davit::offline
