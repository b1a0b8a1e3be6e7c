#include "client/operation.hpp"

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
  if (operation.grace_period_seconds) options.set("gracePeriodSeconds", *operation.grace_period_seconds);
  // The API server ignores the query's options when a delete has a body.
  if (operation.dry_run) options.set("dryRun", Json::array({"All"}));
  return options.dump();
}

}  // namespace

Operation create_or_update(const Json& object) {
  const bool exists = object["metadata"].contains("resourceVersion");
  return {.verb = exists ? Verb::Update : Verb::Create, .body = object.dump()};
}

api::Request to_request(const api::Resource& resource, const Operation& operation) {
  const auto [method, content_type] = transport_of(operation.verb);
  api::Request request{.method = method,
                       .content_type = std::string(content_type),
                       .resource = resource.plural,
                       .flow = {.ns = resource.namespaced ? operation.ns : ""},
                       .priority = operation.priority,
                       .before_send = operation.before_send,
                       .on_field_warning = operation.on_field_warning};
  if (!operation.subresource.empty()) request.resource += concat("/", operation.subresource);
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
    if (operation.verb == Verb::Apply)
      request.query.emplace_back("force", operation.force ? "true" : "false");
    if (operation.strict) request.query.emplace_back("fieldValidation", "Strict");
    if (operation.dry_run) request.query.emplace_back("dryRun", "All");
  }
  return request;
}

}  // namespace davit::client
