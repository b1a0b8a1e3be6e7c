#include "client/named_object.hpp"

#include "api/client.hpp"
#include "cache/informer_factory.hpp"

#include <davit/error.hpp>
#include <davit/patch.hpp>
#include <davit/text.hpp>

namespace davit::client {

api::Resource crd_resource() {
  return {"apiextensions.k8s.io", "v1", "CustomResourceDefinition", "customresourcedefinitions", false};
}

NamedObject NamedObject::configuration(api::Client& client, const std::string& host, bool mutating) {
  const std::string kind = concat(mutating ? "Mutating" : "Validating", "WebhookConfiguration");
  return {
      client, {"admissionregistration.k8s.io", "v1", kind, concat(lower_case(kind), "s"), false}, "", host};
}

NamedObject NamedObject::crd(api::Client& client, std::string name) {
  return {client, crd_resource(), "", std::move(name)};
}

std::string NamedObject::title() const {
  return concat(resource_.kind, " ", ns_, ns_.empty() ? "" : "/", name_);
}

Json NamedObject::blank() const {
  Json metadata{{"name", name_}};
  if (!ns_.empty()) metadata.set("namespace", ns_);
  return {{"apiVersion", resource_.api_version()}, {"kind", resource_.kind}, {"metadata", metadata}};
}

NamedObject::Watch NamedObject::watch(cache::InformerFactory& caches, std::vector<std::string> keep,
                                      cache::Informer::Handler handler) const {
  const auto informer = caches.acquire({.api_version = resource_.api_version(),
                                        .kind = resource_.kind,
                                        .ns = ns_,
                                        .fields = concat("metadata.name=", name_),
                                        .keep = std::move(keep)});
  return {informer, informer->subscribe(std::move(handler))};
}

std::string NamedObject::send(Operation operation, const os::CancelScope& scope) const {
  operation.ns = ns_;
  operation.name = name_;
  return client_.send(to_request(resource_, operation), scope);
}

Json NamedObject::read(const os::CancelScope& scope) const {
  try {
    return Json::parse(send({}, scope));
  } catch (const Error& error) {
    if (!error.is_not_found()) throw;
    return {};
  }
}

std::string NamedObject::save(const Json& object, const os::CancelScope& scope) const {
  const Json reply = Json::parse(send(create_or_update(object), scope));
  return std::string(reply["metadata"]["resourceVersion"].as_string());
}

void NamedObject::patch(const Json& before, const Json& after, const os::CancelScope& scope) const {
  Json difference = merge_diff(before, after);
  difference.edit("metadata").set("resourceVersion", before["metadata"]["resourceVersion"]);
  send({.verb = Operation::Verb::MergePatch, .body = difference.dump()}, scope);
}

void NamedObject::remove(std::string_view version, const os::CancelScope& scope) const {
  send({.verb = Operation::Verb::Delete, .version = std::string(version)}, scope);
}

}  // namespace davit::client
