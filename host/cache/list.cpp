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

// Returns the token for the next page.
std::string read_page(api::Stream& body, const WatchSpec& spec,
                      const std::function<json::ObjectPtr(json::ObjectPtr)>& intern, Listing& listing) {
  const json::Shape shape = spec.shape();
  const std::function add = [&](std::string_view item) {
    // Bad syntax means that the reply was damaged, so it fails the whole list.
    const json::Outline outline(item, shape.levels());
    try {
      json::ObjectPtr object = json::Object::read(outline.root(), shape);
      if (object->name().empty()) throw Error(Code::Invalid, "it has no name");
      listing.objects.push_back(intern ? intern(std::move(object)) : std::move(object));
    } catch (const Error& error) {
      log::warning("ignoring a malformed object", {{"watch", spec.to_string()}, {"error", error.what()}});
    }
  };
  ListDecoder decoder;
  for (auto bytes = body.read(); !bytes.empty(); bytes = body.read()) decoder.feed(bytes, add);

  const json::Outline outline(decoder.envelope(), 2);
  const json::Outline::Node& items = outline.root()["items"];
  const json::Outline::Node& metadata = outline.root()["metadata"];
  // Taking some other reply for an empty list would tell controllers that everything was deleted.
  if (!metadata.is_object() || outline.root()["kind"].text == R"("Status")" ||
      !(items.is_null() || items.is_array())) {
    throw Error(Code::Invalid, "the reply is no list");
  }
  listing.version = metadata["resourceVersion"].as_string();
  return metadata["continue"].as_string();
}

}  // namespace

api::Request collection_request(const api::Resource& resource, const WatchSpec& spec) {
  api::Request request{.path = resource.collection_path(spec.ns)};
  if (!spec.labels.empty()) request.query.emplace_back("labelSelector", spec.labels);
  if (!spec.fields.empty()) request.query.emplace_back("fieldSelector", spec.fields);
  return request;
}

// No request names a version: "0" may be answered from a cache that is arbitrarily stale.
Listing list_all(api::Client& client, const api::Resource& resource, const WatchSpec& spec,
                 const os::CancelScope& scope,
                 const std::function<json::ObjectPtr(json::ObjectPtr)>& intern) {
  Listing listing;
  std::string token;
  for (bool paged = true;;) {
    api::Request request = collection_request(resource, spec);
    if (spec.metadata_only) request.accept = metadata_list;
    if (paged) request.query.emplace_back("limit", page_size);
    if (!token.empty()) request.query.emplace_back("continue", token);
    try {
      client.send(request, scope, [&, earlier = listing.objects.size()](api::Stream& body) {
        listing.objects.resize(earlier);
        token = read_page(body, spec, intern, listing);
      });
      if (token.empty()) return listing;
    } catch (const Error& error) {
      if (error.http_code() != 410 || token.empty() || !paged) throw;
      // The Status offers a token to go on with, but that list would mix two moments. Without pages
      // the list cannot expire again.
      listing = {};
      token.clear();
      paged = false;
    }
  }
}

std::string current_version(api::Client& client, const api::Resource& resource, const WatchSpec& spec,
                            const os::CancelScope& scope) {
  // A selector would make the server search for a match. But RBAC may allow only one that gives a name.
  const bool by_name = spec.fields.find("metadata.name") != std::string::npos;
  api::Request request = collection_request(resource, {.ns = spec.ns, .fields = by_name ? spec.fields : ""});
  request.accept = metadata_list;
  request.query.emplace_back("limit", "1");
  const std::string body = client.send(request, scope);
  return json::Outline(body, 2).root()["metadata"]["resourceVersion"].as_string();
}

}  // namespace davit::cache
