#include "client/named_object.hpp"

#include "api/client.hpp"
#include "cache/registry.hpp"

#include <davit/error.hpp>
#include <davit/patch.hpp>
#include <davit/text.hpp>

namespace davit::client {

NamedObject NamedObject::configuration(api::Client& client, const std::string& host, bool mutating) {
  const std::string kind = concat(mutating ? "Mutating" : "Validating", "WebhookConfiguration");
  return {
      client, {"admissionregistration.k8s.io", "v1", kind, concat(lower_case(kind), "s"), false}, "", host};
}

std::string NamedObject::title() const {
  return concat(resource_.kind, " ", ns_, ns_.empty() ? "" : "/", name_);
}

Json NamedObject::blank() const {
  Json metadata{{"name", name_}};
  if (!ns_.empty()) metadata.set("namespace", ns_);
  return {{"apiVersion", resource_.api_version()}, {"kind", resource_.kind}, {"metadata", metadata}};
}

NamedObject::Watch NamedObject::watch(cache::Registry& caches, std::vector<std::string> keep,
                                      cache::Informer::Handler handler) const {
  const auto informer = caches.acquire({.api_version = resource_.api_version(),
                                        .kind = resource_.kind,
                                        .ns = ns_,
                                        .fields = concat("metadata.name=", name_),
                                        .keep = std::move(keep)});
  return {informer, informer->subscribe(std::move(handler))};
}

Json NamedObject::read(const os::CancelScope& scope) const {
  try {
    return Json::parse(client_.send({.path = path()}, scope));
  } catch (const Error& error) {
    if (!error.is_not_found()) throw;
    return {};
  }
}

std::string NamedObject::save(const Json& object, const os::CancelScope& scope) const {
  const bool exists = object["metadata"].contains("resourceVersion");
  const Json reply = Json::parse(client_.send({.method = exists ? api::Method::Put : api::Method::Post,
                                               .path = exists ? path() : resource_.collection_path(ns_),
                                               .body = object.dump()},
                                              scope));
  return std::string(reply["metadata"]["resourceVersion"].as_string());
}

void NamedObject::patch(const Json& before, const Json& after, const os::CancelScope& scope) const {
  Json difference = merge_diff(before, after);
  difference.edit("metadata").set("resourceVersion", before["metadata"]["resourceVersion"]);
  client_.send({.method = api::Method::Patch,
                .path = path(),
                .body = difference.dump(),
                .content_type = "application/merge-patch+json"},
               scope);
}

void NamedObject::remove(std::string_view version, const os::CancelScope& scope) const {
  const Json options{{"preconditions", {{"resourceVersion", version}}}};
  client_.send({.method = api::Method::Delete, .path = path(), .body = options.dump()}, scope);
}

}  // namespace davit::client
