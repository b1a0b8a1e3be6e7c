#include "crds/crd_requests.hpp"

#include "api/client.hpp"
#include "api/discovery.hpp"
#include "client/object_client.hpp"
#include "crds/crd_precedence.hpp"
#include "os/backoff.hpp"
#include "telemetry/log.hpp"

#include <davit/error.hpp>
#include <davit/metadata.hpp>
#include <davit/text.hpp>

#include <algorithm>

namespace davit::crds {
namespace {

using Verb = client::Operation::Verb;

constexpr os::Backoff::Policy quick_polls{.first = std::chrono::milliseconds(10),
                                          .longest = std::chrono::milliseconds(500)};

std::string send(api::Client& client, const client::Operation& operation, const os::CancelScope& scope) {
  const api::Resource crds{"apiextensions.k8s.io", "v1", "CustomResourceDefinition",
                           "customresourcedefinitions", false};
  return client.send(client::to_request(crds, operation), scope);
}

// A schema can be megabytes as a tree, and is seldom needed.
Json parse_briefly(std::string_view crd) {
  return Json::parse(json::Object::read(crd, {.keep = {{{"status"}, {"spec", "conversion"}}}})->text());
}

std::string api_version_of(const Json& crd, const Json& version) {
  return concat(crd["spec"]["group"].as_string(), "/", version["name"].as_string());
}

bool holds_for_served_versions(const Json& crd, const auto& predicate) {
  return std::ranges::all_of(crd["spec"]["versions"].items(), [&](const Json& version) {
    return !version["served"].as_bool() || predicate(version);
  });
}

// Discovery learns of a CRD a moment after it is established.
bool is_discoverable(api::Client& client, const Json& crd, const os::CancelScope& scope) {
  try {
    return holds_for_served_versions(crd, [&](const Json& version) {
      const std::string_view kind = crd["spec"]["names"]["kind"].as_string();
      return api::Discovery(client).resolve(api_version_of(crd, version), kind, scope) != nullptr;
    });
  } catch (const Error& error) {
    if (error.code() != Code::NoSuchKind && error.code() != Code::Unreachable) throw;
    return false;
  }
}

bool is_published(api::Client& client, const Json& crd, const Json& version, const os::CancelScope& scope) {
  const Json document =
      Json::parse(client.send({.path = "/openapi/v3/apis/" + api_version_of(crd, version)}, scope));
  return std::ranges::any_of(document["components"]["schemas"].members(), [&](const Json::Member& schema) {
    return schema.value["x-kubernetes-group-version-kind"].item(0)["kind"] == crd["spec"]["names"]["kind"] &&
           std::ranges::includes(schema_fields(schema.value),
                                 schema_fields(version["schema"]["openAPIV3Schema"]));
  });
}

}  // namespace

Json read_crd_briefly(api::Client& client, const std::string& name, const os::CancelScope& scope) {
  try {
    return parse_briefly(send(client, {.name = name}, scope));
  } catch (const Error& error) {
    if (!error.is_not_found()) throw;
    return {};
  }
}

Json read_whole_crd(api::Client& client, const std::string& name, const os::CancelScope& scope) {
  return Json::parse(send(client, {.name = name}, scope));
}

Json write_crd(api::Client& client, const Json& crd, const os::CancelScope& scope) {
  const Verb verb = crd["metadata"].contains("resourceVersion") ? Verb::Update : Verb::Create;
  return parse_briefly(
      send(client, {.verb = verb, .name = std::string(name_of(crd)), .body = crd.dump()}, scope));
}

void wait_until_established(api::Client& client, const Json& crd, const os::CancelScope& scope) {
  const std::string name(name_of(crd));
  // With several API servers, establishing is put off by five seconds.
  const os::CancelScope patience = scope.within(std::chrono::seconds(30));
  os::Backoff backoff(quick_polls);
  while (patience.sleep(backoff.after_failure(os::Clock::now()))) {
    const Json current = read_crd_briefly(client, name, scope);
    if (current.is_null()) break;
    if (is_condition_true(current["status"], "Established") && is_discoverable(client, crd, scope)) return;
    if (const Json& names = find_condition(current["status"], "NamesAccepted"); names["status"] == "False") {
      throw Error(Code::Failed, concat(name, ": ", names["message"].as_string()));
    }
  }
  throw Error(Code::TimedOut, concat(name, " is not established yet"));
}

void wait_until_schema_is_served(api::Client& client, const Json& crd, const os::CancelScope& scope) {
  const os::CancelScope patience = scope.within(std::chrono::seconds(5));
  const auto published = [&](const Json& version) { return is_published(client, crd, version, patience); };
  os::Backoff backoff(quick_polls);
  while (patience.sleep(backoff.after_failure(os::Clock::now()))) {
    try {
      if (holds_for_served_versions(crd, published)) return;
    } catch (const Error& error) {
      log::debug("cannot read the OpenAPI document of a CRD",
                 {{"crd", name_of(crd)}, {"error", error.what()}});
    }
  }
}

}  // namespace davit::crds
