#include "client/object_client.hpp"

#include "api/client.hpp"
#include "api/discovery.hpp"
#include "api/response.hpp"
#include "cache/informer_factory.hpp"
#include "cache/list.hpp"

#include <davit/error.hpp>
#include <davit/json.hpp>
#include <davit/text.hpp>

namespace davit::client {
namespace {

using Verb = Operation::Verb;

bool is_status(const json::Object& reply) {
  return reply.field(json::Object::Field::Kind) == "Status" &&
         reply.field(json::Object::Field::ApiVersion) == "v1";
}

// Returns whether the write removed the object from etcd. The API server returns the object in either case,
// for example when its last finalizer is removed.
bool is_gone(const json::Object& reply, bool deleted) {
  if (reply.field(json::Object::Field::DeletionTimestamp).empty()) return deleted;
  const json::ShallowJson document(reply.text(), 3);
  const json::ShallowJson::Node& metadata = document.root()["metadata"];
  const json::ShallowJson::Node& grace = metadata["deletionGracePeriodSeconds"];
  const bool held_as_namespace = reply.field(json::Object::Field::Kind) == "Namespace" &&
                                 document.root()["spec"]["finalizers"].first != nullptr;
  return !metadata["finalizers"].first && !held_as_namespace && (grace.is_null() || grace.text == "0");
}

// A 404 for a missing object has the object's name in its details, and a 404 for an unknown path does not.
bool is_unknown_path(const Error& error) {
  return error.http_code() == 404 && error.status()["details"]["name"].as_string().empty();
}

// Plugins take these codes as the API server's decision about an object, and may give up on it or delete it.
// So they must not be passed on if they may come from a proxy.
bool may_come_from_proxy(const Error& error) {
  const int code = error.http_code();
  return error.has_cause(api::not_a_status) && (code == 400 || code == 404 || code == 409 || code == 422);
}

}  // namespace

json::ObjectPtr ObjectClient::perform(const api::Resource& resource, const Operation& operation,
                                      const os::CancelScope& scope, std::string_view plugin) {
  const bool changes = operation.verb != Verb::Get && !operation.dry_run;
  const bool deletes = changes && operation.verb == Verb::Delete;
  api::Request request = to_request(resource, operation);
  request.flow.plugin = plugin;
  std::string body;
  try {
    body = client_.send(request, scope);
  } catch (const Error& error) {
    check_error_response(resource, error, scope);
    if (deletes && error.is_not_found()) record_deleted(resource, operation, operation.uid);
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
      record_deleted(resource, operation, Json::parse(body)["details"]["uid"].as_string(operation.uid));
    return nullptr;
  }
  // A subresource may return another kind, such as Scale, which does not belong in this kind's caches.
  if (changes && reply->field(json::Object::Field::Kind) == resource.kind)
    record_in_caches(resource, operation, reply, scope);
  return reply;
}

std::vector<json::ObjectPtr> ObjectClient::list(const api::Resource& resource, const cache::WatchSpec& spec,
                                                const os::CancelScope& scope) {
  try {
    return cache::list_all(client_, resource, spec, scope).objects;
  } catch (const Error& error) {
    check_error_response(resource, error, scope);
    throw;
  }
}

std::string ObjectClient::get_path(const std::string& path, std::size_t max_bytes,
                                   const os::CancelScope& scope) {
  std::string result;
  // The size is limited while reading, because the path can lead to a kubelet or a Pod whose response never
  // ends.
  client_.send({.path = path, .accept = "application/json, */*"}, scope, [&](api::Stream& body) {
    result.clear();
    for (auto bytes = body.read(); !bytes.empty(); bytes = body.read()) {
      if (result.size() + bytes.size() > max_bytes)
        throw Error(Code::Failed, concat("the response is longer than ", max_bytes, " bytes"));
      result += bytes;
    }
  });
  return result;
}

void ObjectClient::record_in_caches(const api::Resource& resource, const Operation& operation,
                                    const json::ObjectPtr& reply, const os::CancelScope& scope) {
  if (is_gone(*reply, operation.verb == Verb::Delete)) {
    record_deleted(resource, operation, reply->uid());
    return;
  }
  for (const auto& informer : caches_.covering(resource, reply->ns())) informer->record_write(reply, scope);
}

void ObjectClient::record_deleted(const api::Resource& resource, const Operation& operation,
                                  std::string_view uid) {
  if (uid.empty()) return;
  const cache::Name name(resource.namespaced ? std::string_view(operation.ns) : std::string_view(),
                         operation.name);
  for (const auto& informer : caches_.covering(resource, name.first))
    informer->store().record_delete(name, uid);
}

// Throws `Code::NoSuchKind` if `error` arose because the kind is no longer served, and `Code::Unreachable` if
// it may come from a proxy. Otherwise it returns.
void ObjectClient::check_error_response(const api::Resource& resource, const Error& error,
                                        const os::CancelScope& scope) {
  if (is_unknown_path(error)) {
    discovery_.forget(resource.api_version());
    discovery_.resolve(resource.api_version(), resource.kind, scope);
  }
  if (may_come_from_proxy(error))
    throw Error(Code::Unreachable,
                concat(error.what(), ", and not with a Status, so a proxy may have answered"));
}

// When a UID is a delete's only precondition, plugins take a conflict to mean that the object is gone and
// another has its name. But an admission webhook can return a conflict too, so this checks, and throws
// `Code::Failed` if the object still exists.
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
