#include "client/object_client.hpp"

#include "api/client.hpp"
#include "api/discovery.hpp"
#include "api/response.hpp"
#include "cache/list.hpp"
#include "cache/registry.hpp"

#include <davit/error.hpp>
#include <davit/json.hpp>
#include <davit/text.hpp>

#include <array>

namespace davit::client {
namespace {

using Verb = Operation::Verb;

struct Transport {
  api::Method method;
  std::string_view content_type;
};

Transport transport_of(Verb verb) {
  using enum api::Method;
  constexpr std::array<Transport, 8> by_verb{{{Get, "application/json"},
                                              {Post, "application/json"},
                                              {Put, "application/json"},
                                              {Patch, "application/merge-patch+json"},
                                              {Patch, "application/json-patch+json"},
                                              {Patch, "application/strategic-merge-patch+json"},
                                              {Patch, "application/apply-patch+yaml"},
                                              {Delete, "application/json"}}};
  return by_verb.at(static_cast<std::size_t>(verb));
}

std::string delete_options(const Operation& operation) {
  Json options{{"apiVersion", "v1"}, {"kind", "DeleteOptions"}, {"propagationPolicy", operation.propagation}};
  if (!operation.uid.empty()) options.edit("preconditions").set("uid", operation.uid);
  if (!operation.version.empty()) options.edit("preconditions").set("resourceVersion", operation.version);
  // A delete that has a body ignores the options in its query.
  if (operation.dry_run) options.set("dryRun", Json::array({"All"}));
  return options.dump();
}

bool is_status(const json::Object& reply) {
  return reply.field(json::Object::Field::Kind) == "Status" &&
         reply.field(json::Object::Field::ApiVersion) == "v1";
}

// The server answers with the object both when it lives on and when this write was its end, as when
// the last finalizer is removed.
bool is_gone(const json::Object& reply, bool deleted) {
  if (reply.field(json::Object::Field::DeletionTimestamp).empty()) return deleted;
  const json::Outline outline(reply.text(), 3);
  const json::Outline::Node& metadata = outline.root()["metadata"];
  const json::Outline::Node& grace = metadata["deletionGracePeriodSeconds"];
  const bool held_as_namespace = reply.field(json::Object::Field::Kind) == "Namespace" &&
                                 outline.root()["spec"]["finalizers"].first != nullptr;
  return !metadata["finalizers"].first && !held_as_namespace && (grace.is_null() || grace.text == "0");
}

// A 404 about an object names it, and one about the path does not.
bool is_unknown_path(const Error& error) {
  return error.http_code() == 404 && error.status()["details"]["name"].as_string().empty();
}

// Plugins take such a code for the API server's verdict on an object, and may give up on it or destroy it.
bool is_verdict_of_a_proxy(const Error& error) {
  const int code = error.http_code();
  return error.has_cause(api::not_a_status) && (code == 400 || code == 404 || code == 409 || code == 422);
}

}  // namespace

api::Request to_request(const api::Resource& resource, const Operation& operation) {
  const auto [method, content_type] = transport_of(operation.verb);
  api::Request request{.method = method,
                       .content_type = std::string(content_type),
                       .flow = operation.flow,
                       .priority = operation.priority};
  if (operation.verb == Verb::Create && operation.subresource.empty()) {
    if (resource.namespaced && operation.ns.empty()) {
      throw Error(Code::Invalid, concat("a ", resource.kind, " needs a namespace"));
    }
    request.path = resource.collection_path(operation.ns);
  } else {
    request.path = resource.object_path(operation.ns, operation.name, operation.subresource);
  }

  if (operation.verb == Verb::Delete) {
    request.body = delete_options(operation);
  } else if (operation.verb != Verb::Get) {
    request.body = operation.body;
    request.query.emplace_back("fieldManager", operation.field_manager);
    if (operation.verb == Verb::Apply) request.query.emplace_back("force", "true");
    if (operation.dry_run) request.query.emplace_back("dryRun", "All");
  }
  return request;
}

json::ObjectPtr ObjectClient::perform(const api::Resource& resource, const Operation& operation,
                                      const os::CancelScope& scope) {
  const bool changes = operation.verb != Verb::Get && !operation.dry_run;
  const bool deletes = changes && operation.verb == Verb::Delete;
  const api::Request request = to_request(resource, operation);
  std::string body;
  try {
    body = client_.send(request, scope);
  } catch (const Error& error) {
    check_refusal(resource, error, scope);
    if (deletes && error.is_not_found()) show_deleted(resource, operation, operation.uid);
    if (deletes && error.is_conflict()) check_replaced(resource, operation, error, scope);
    throw;
  }

  json::ObjectPtr reply;
  try {
    reply = json::Object::read(body);
  } catch (const Error& error) {
    throw Error(changes ? Code::OutcomeUnknown : Code::Failed,
                concat("cannot read the reply from ", request.path, ": ", error.what()));
  }
  if (is_status(*reply)) {
    if (deletes)
      show_deleted(resource, operation, Json::parse(body)["details"]["uid"].as_string(operation.uid));
    return nullptr;
  }
  // A subresource may answer with another kind, such as Scale, which no cache of this one can take.
  if (changes && reply->field(json::Object::Field::Kind) == resource.kind)
    show(resource, operation, reply, scope);
  return reply;
}

std::vector<json::ObjectPtr> ObjectClient::list(const api::Resource& resource, const cache::WatchSpec& spec,
                                                const os::CancelScope& scope) {
  try {
    return cache::list_all(client_, resource, spec, scope).objects;
  } catch (const Error& error) {
    check_refusal(resource, error, scope);
    throw;
  }
}

void ObjectClient::show(const api::Resource& resource, const Operation& operation,
                        const json::ObjectPtr& reply, const os::CancelScope& scope) {
  if (is_gone(*reply, operation.verb == Verb::Delete)) {
    show_deleted(resource, operation, reply->uid());
    return;
  }
  for (const auto& informer : caches_.covering(resource, reply->ns())) informer->record_write(reply, scope);
}

void ObjectClient::show_deleted(const api::Resource& resource, const Operation& operation,
                                std::string_view uid) {
  if (uid.empty()) return;
  const cache::Name name(resource.namespaced ? std::string_view(operation.ns) : std::string_view(),
                         operation.name);
  for (const auto& informer : caches_.covering(resource, name.first))
    informer->store().record_delete(name, uid);
}

// Throws `NoSuchKind` if the refusal is because the kind is gone, and `Unreachable` if a proxy made it.
void ObjectClient::check_refusal(const api::Resource& resource, const Error& error,
                                 const os::CancelScope& scope) {
  if (is_unknown_path(error)) {
    discovery_.forget(resource.api_version());
    discovery_.resolve(resource.api_version(), resource.kind, scope);
  }
  if (is_verdict_of_a_proxy(error))
    throw Error(Code::Unreachable,
                concat(error.what(), ", and not with a Status, so a proxy may have answered"));
}

// When a UID is a delete's only precondition, plugins take a conflict to mean that the object is gone and
// its name has passed to another. But a webhook can answer with a conflict too.
void ObjectClient::check_replaced(const api::Resource& resource, const Operation& operation,
                                  const Error& conflict, const os::CancelScope& scope) {
  if (operation.uid.empty() || !operation.version.empty()) return;
  json::ObjectPtr current;
  try {
    current = perform(resource, {.ns = operation.ns, .name = operation.name}, scope);
  } catch (const Error& error) {
    if (!error.is_not_found() && error.http_code() != 403) throw;
  }
  if (current && current->uid() == operation.uid) throw Error(Code::Failed, conflict.what());
}

}  // namespace davit::client
