#include "cache/list.hpp"

#include "api/client.hpp"
#include "cache/list_decoder.hpp"
#include "telemetry/log.hpp"

#include <davit/error.hpp>

#include <utility>

namespace davit::cache {
namespace {

constexpr std::string_view page_size = "500";

constexpr std::string_view metadata_list =
    "application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1,application/json";

// Adds one page to `result`, and returns the continue token for the next.
std::string read_page(api::Stream& body, const WatchSpec& spec,
                      const std::function<json::ObjectPtr(json::ObjectPtr)>& intern, ListResult& result) {
  const json::Transform transform = spec.transform();
  const std::function add = [&](std::string_view item) {
    // A syntax error means that the response was damaged, so it fails the whole list.
    const json::ShallowJson document(item, transform.levels());
    try {
      json::ObjectPtr object = json::Object::read(document.root(), transform);
      if (object->name().empty()) throw Error(Code::Invalid, "it has no name");
      result.objects.push_back(intern ? intern(std::move(object)) : std::move(object));
    } catch (const Error& error) {
      log::warning("ignoring a malformed object", {{"watch", spec.to_string()}, {"error", error.what()}});
    }
  };
  ListDecoder decoder;
  for (auto bytes = body.read(); !bytes.empty(); bytes = body.read()) decoder.feed(bytes, add);

  const json::ShallowJson document(decoder.envelope(), 2);
  const json::ShallowJson::Node& items = document.root()["items"];
  const json::ShallowJson::Node& metadata = document.root()["metadata"];
  // Mistaking another response for an empty list would tell controllers that every object was deleted.
  if (!metadata.is_object() || document.root()["kind"].text == R"("Status")" ||
      !(items.is_null() || items.is_array())) {
    throw Error(Code::Invalid, "the response is not a list");
  }
  result.version = metadata["resourceVersion"].as_string();
  return metadata["continue"].as_string();
}

}  // namespace

api::Request collection_request(const api::Resource& resource, const WatchSpec& spec) {
  api::Request request{.path = resource.collection_path(spec.ns)};
  if (!spec.labels.empty()) request.query.emplace_back("labelSelector", spec.labels);
  if (!spec.fields.empty()) request.query.emplace_back("fieldSelector", spec.fields);
  return request;
}

// No request sets a resourceVersion, because "0" may be served from a watch cache that is arbitrarily stale.
ListResult list_all(api::Client& client, const api::Resource& resource, const WatchSpec& spec,
                    const os::CancelScope& scope,
                    const std::function<json::ObjectPtr(json::ObjectPtr)>& intern) {
  ListResult result;
  std::string token;
  for (bool paged = true;;) {
    api::Request request = collection_request(resource, spec);
    if (spec.metadata_only) request.accept = metadata_list;
    if (paged) request.query.emplace_back("limit", page_size);
    if (!token.empty()) request.query.emplace_back("continue", token);
    try {
      client.send(request, scope, [&, earlier = result.objects.size()](api::Stream& body) {
        result.objects.resize(earlier);
        token = read_page(body, spec, intern, result);
      });
      if (token.empty()) return result;
    } catch (const Error& error) {
      if (error.http_code() != 410 || token.empty() || !paged) throw;
      // The continue token has expired. The Status offers a new one, but using it would mix two snapshots. So
      // start again without pages, which cannot expire.
      result = {};
      token.clear();
      paged = false;
    }
  }
}

std::string current_version(api::Client& client, const api::Resource& resource, const WatchSpec& spec,
                            const os::CancelScope& scope) {
  // Selectors are dropped, since they would make the API server search for a match. A selector by name stays,
  // because RBAC may allow only that name.
  const bool by_name = spec.fields.find("metadata.name") != std::string::npos;
  api::Request request = collection_request(resource, {.ns = spec.ns, .fields = by_name ? spec.fields : ""});
  request.accept = metadata_list;
  request.query.emplace_back("limit", "1");
  const std::string body = client.send(request, scope);
  return json::ShallowJson(body, 2).root()["metadata"]["resourceVersion"].as_string();
}

}  // namespace davit::cache
