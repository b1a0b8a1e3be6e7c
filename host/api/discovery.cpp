#include "api/discovery.hpp"

#include "api/client.hpp"

#include <davit/error.hpp>
#include <davit/json.hpp>
#include <davit/kind.hpp>
#include <davit/text.hpp>

#include <algorithm>

namespace davit::api {
namespace {

using Resources = std::vector<std::shared_ptr<const Resource>>;

constexpr std::chrono::seconds discovery_timeout(32);

Json parse_resource_list(std::string_view body) {
  Json list = Json::parse(body);
  // Any other response, such as a proxy's page, must not be taken to mean that the kind does not exist.
  if (!list["resources"].is_array() && list["kind"] != "APIResourceList") {
    throw Error(Code::Failed, "the response is not an APIResourceList");
  }
  return list;
}

// The API server's own 404 for a group version is plain text, just like a proxy's. So it counts only if the
// API server's list of groups lacks that version too.
bool is_confirmed_missing(Client& client, std::string_view api_version, const os::CancelScope& scope) {
  const bool core = group_of(api_version).empty();
  const Json list =
      Json::parse(client.send({.path = core ? "/api" : "/apis"}, scope.within(discovery_timeout)));
  if (core)
    return list["versions"].is_array() &&
           std::ranges::count(list["versions"].items(), Json(api_version)) == 0;
  for (const Json& group : list["groups"].items()) {
    for (const Json& version : group["versions"].items()) {
      if (version["groupVersion"] == api_version) return false;
    }
  }
  return list["groups"].is_array();
}

/// Returns the resources of a group version, or none if it is not served.
Resources fetch(Client& client, std::string_view api_version, const os::CancelScope& scope) {
  const std::size_t slash = api_version.find('/');
  const bool core = slash == std::string_view::npos || slash == 0;
  const std::string group(core ? "" : api_version.substr(0, slash));
  const std::string version(core ? api_version : api_version.substr(slash + 1));
  const std::string path = group_version_path(group, version);

  std::string body;
  try {
    body = client.send({.path = path}, scope.within(discovery_timeout));
  } catch (const Error& error) {
    if (error.http_code() != 404) throw;
    if (error.is_not_found() || is_confirmed_missing(client, api_version, scope)) return {};
    throw Error(Code::Unreachable, concat(error.what(), ", although it lists ", api_version));
  }
  Json list;
  try {
    list = parse_resource_list(body);
  } catch (const Error& error) {
    throw Error(Code::Failed, concat("GET ", path, ": ", error.what()));
  }

  const auto lists = [&](std::string_view name) {
    return std::ranges::any_of(list["resources"].items(),
                               [&](const Json& entry) { return entry["name"] == name; });
  };
  Resources resources;
  for (const Json& entry : list["resources"].items()) {
    // A subresource such as "pods/status" repeats its parent's kind.
    const std::string_view plural = entry["name"].as_string();
    if (plural.empty() || plural.find('/') != std::string_view::npos) continue;
    Resource resource{.group = group,
                      .version = version,
                      .kind = std::string(entry["kind"].as_string()),
                      .plural = std::string(plural),
                      .namespaced = entry["namespaced"].as_bool(),
                      .has_status = lists(concat(plural, "/status")),
                      .aliases = {std::string(entry["singularName"].as_string())}};
    for (const Json& name : entry["shortNames"].items()) resource.aliases.emplace_back(name.as_string());
    resources.push_back(std::make_shared<const Resource>(std::move(resource)));
  }
  return resources;
}

std::shared_ptr<const Resource> find_kind(const Resources& resources, std::string_view kind) {
  const auto found = std::ranges::find(resources, kind, &Resource::kind);
  return found == resources.end() ? nullptr : *found;
}

}  // namespace

Discovery::Discovery(Client& client) : client_(client) {}

Discovery::~Discovery() = default;

std::shared_ptr<const Resource> Discovery::resolve(std::string_view api_version, std::string_view kind,
                                                   const os::CancelScope& scope) {
  std::unique_lock lock(mutex_);
  if (const auto known = known_.find(api_version); known != known_.end()) {
    if (auto resource = find_kind(known->second.resources, kind)) return resource;
  }
  const std::uint64_t began = ++ticks_;
  lock.unlock();

  Resources resources = fetch(client_, api_version, scope);
  auto resource = find_kind(resources, kind);

  lock.lock();
  // A slow response must not overwrite a later one, or undo a `forget`.
  GroupVersion& known = known_[std::string(api_version)];
  if (known.as_of < began) known = {.resources = std::move(resources), .as_of = began};
  if (!resource) {
    throw Error(Code::NoSuchKind,
                concat("the API server serves no kind ", quote(kind), " in ", quote(api_version)));
  }
  return resource;
}

void Discovery::forget(std::string_view api_version) {
  const std::scoped_lock lock(mutex_);
  known_[std::string(api_version)] = {.as_of = ++ticks_};
}

}  // namespace davit::api
