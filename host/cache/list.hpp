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

struct Listing {
  std::vector<json::ObjectPtr> objects;
  std::string version;
};

/// The request for a spec's collection, to which a list or a watch adds its own parameters.
api::Request collection_request(const api::Resource& resource, const WatchSpec& spec);

/// Lists through all pages, as of one moment. `intern` may exchange each object for an equal one.
Listing list_all(api::Client& client, const api::Resource& resource, const WatchSpec& spec,
                 const os::CancelScope& scope,
                 const std::function<json::ObjectPtr(json::ObjectPtr)>& intern = {});

/// The resourceVersion that a list would have now.
std::string current_version(api::Client& client, const api::Resource& resource, const WatchSpec& spec,
                            const os::CancelScope& scope);

}  // namespace davit::cache
