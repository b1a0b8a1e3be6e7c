#pragma once

#include "api/request.hpp"
#include "cache/watch_spec.hpp"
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
class Registry;
}

namespace davit::client {

/// A request about one object.
struct Operation {
  enum class Verb : std::uint8_t {
    Get,
    Create,
    Update,
    MergePatch,
    JsonPatch,
    StrategicPatch,
    Apply,
    Delete
  };

  Verb verb = Verb::Get;
  std::string ns;
  std::string name;
  std::string subresource;
  std::string body;
  std::string field_manager = "davit";
  bool dry_run = false;

  // For a delete.
  std::string uid;
  std::string version;
  std::string propagation = "Background";  ///< Always sent, since Jobs default to orphaning their Pods.

  // See `api::Request`.
  std::string flow;
  std::int32_t priority = 0;
};

/// Throws `Code::Invalid` for a name that is no path segment.
api::Request to_request(const api::Resource& resource, const Operation& operation);

/// Reads and writes objects on the server, and has every cache show a write before it returns.
/// Safe from any thread.
class ObjectClient {
 public:
  ObjectClient(api::Client& client, api::Discovery& discovery, cache::Registry& caches)
      : client_(client), discovery_(discovery), caches_(caches) {}

  /// Returns the server's object, or null if it answered with a Status.
  json::ObjectPtr perform(const api::Resource& resource, const Operation& operation,
                          const os::CancelScope& scope);

  std::vector<json::ObjectPtr> list(const api::Resource& resource, const cache::WatchSpec& spec,
                                    const os::CancelScope& scope);

 private:
  void show(const api::Resource& resource, const Operation& operation, const json::ObjectPtr& reply,
            const os::CancelScope& scope);
  void show_deleted(const api::Resource& resource, const Operation& operation, std::string_view uid);
  void check_refusal(const api::Resource& resource, const Error& error, const os::CancelScope& scope);
  void check_replaced(const api::Resource& resource, const Operation& operation, const Error& conflict,
                      const os::CancelScope& scope);

  api::Client& client_;
  api::Discovery& discovery_;
  cache::Registry& caches_;
};

}  // namespace davit::client
