#pragma once

#include "api/request.hpp"
#include "cache/watch_spec.hpp"
#include "client/operation.hpp"
#include "json/object.hpp"
#include "os/cancel_scope.hpp"

#include <davit/error.hpp>

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

namespace davit::api {
class Client;
class Discovery;
}  // namespace davit::api

namespace davit::cache {
class InformerFactory;
}

namespace davit::client {

/// Reads and writes objects on the API server. A write is visible in every cache before it returns. This
/// class is thread-safe.
class ObjectClient {
 public:
  ObjectClient(api::Client& client, api::Discovery& discovery, cache::InformerFactory& caches)
      : client_(client), discovery_(discovery), caches_(caches) {}

  /// Returns the API server's object, or null if the response was a Status. A write is queued as
  /// `plugin`'s.
  json::ObjectPtr perform(const api::Resource& resource, const Operation& operation,
                          const os::CancelScope& scope, std::string_view plugin = {});

  std::vector<json::ObjectPtr> list(const api::Resource& resource, const cache::WatchSpec& spec,
                                    const os::CancelScope& scope);

  /// GETs any path of the API server. Throws if the body is longer than `max_bytes`.
  std::string get_path(const std::string& path, std::size_t max_bytes, const os::CancelScope& scope);

 private:
  void record_in_caches(const api::Resource& resource, const Operation& operation,
                        const json::ObjectPtr& reply, const os::CancelScope& scope);
  void record_deleted(const api::Resource& resource, const Operation& operation, std::string_view uid);
  void check_error_response(const api::Resource& resource, const Error& error, const os::CancelScope& scope);
  void check_replaced(const api::Resource& resource, const Operation& operation, const Error& conflict,
                      const os::CancelScope& scope);

  api::Client& client_;
  api::Discovery& discovery_;
  cache::InformerFactory& caches_;
};

}  // namespace davit::client
