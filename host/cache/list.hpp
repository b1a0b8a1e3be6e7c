#pragma once

#include "api/request.hpp"
#include "cache/watch_spec.hpp"
#include "json/object.hpp"
#include "os/cancel_scope.hpp"

#include <functional>
#include <string>
#include <vector>

namespace davit::api {
class Client;
}

namespace davit::cache {

struct ListResult {
  std::vector<json::ObjectPtr> objects;
  std::string version;
};

/// Returns the request for a spec's collection, to which a list or a watch adds its own parameters.
api::Request collection_request(const api::Resource& resource, const WatchSpec& spec);

/// Lists all pages of one consistent snapshot. `intern` may replace each object with an equal one that is
/// already in memory.
ListResult list_all(api::Client& client, const api::Resource& resource, const WatchSpec& spec,
                    const os::CancelScope& scope,
                    const std::function<json::ObjectPtr(json::ObjectPtr)>& intern = {});

/// Returns the resourceVersion that a list would have now.
std::string current_version(api::Client& client, const api::Resource& resource, const WatchSpec& spec,
                            const os::CancelScope& scope);

}  // namespace davit::cache
