#pragma once

#include "api/request.hpp"
#include "cache/watch_spec.hpp"
#include "client/operation.hpp"
#include "json/object.hpp"
#include "os/cancel_scope.hpp"

#include <davit/json.hpp>

#include <cstddef>
#include <functional>
#include <memory>
#include <string>
#include <utility>
#include <vector>

namespace davit::client {

/// What a controller reports about an object, before it is turned into an Event.
struct EventInput {
  Json object;  ///< The ObjectReference of the object.
  std::string source;
  bool warning = false;
  std::string reason;
  std::string message;
  /// See `api::Request::before_send`. If it throws `Code::Cancelled`, the Event is dropped.
  std::function<void()> before_send;
};

/// The one way in which a plugin's requests and Events reach the API server. Each plugin has its own. A
/// feature that must see, change or stop a plugin's requests derives from `ClientWrapper`. Every method is
/// thread-safe.
class ClusterClient {
 public:
  virtual ~ClusterClient() = default;

  /// Reads or writes one object. Returns the API server's object, or null if the response was a Status.
  virtual json::ObjectPtr perform(const api::Resource& resource, const Operation& operation,
                                  const os::CancelScope& scope) = 0;
  virtual std::vector<json::ObjectPtr> list(const api::Resource& resource, const cache::WatchSpec& spec,
                                            const os::CancelScope& scope) = 0;
  /// GETs any path of the API server, such as "/version". Throws if the body is longer than `max_bytes`.
  virtual std::string get_path(const std::string& path, std::size_t max_bytes,
                               const os::CancelScope& scope) = 0;
  /// Queues an Event without blocking.
  virtual void record_event(const EventInput& event) = 0;
  /// Returns whether a write to that namespace would be queued, so that those which can be deferred should
  /// be.
  [[nodiscard]] virtual bool has_write_backlog(std::string_view ns) const = 0;
  /// Returns how many writes to that namespace may be in flight at present, or 0 if there is no limit.
  [[nodiscard]] virtual std::size_t write_limit(std::string_view ns) const = 0;
};

/// Passes every call on to another client. Derive from it, and override only the methods that you need.
class ClientWrapper : public ClusterClient {
 public:
  explicit ClientWrapper(std::shared_ptr<ClusterClient> inner) : inner_(std::move(inner)) {}

  json::ObjectPtr perform(const api::Resource& resource, const Operation& operation,
                          const os::CancelScope& scope) override {
    return inner_->perform(resource, operation, scope);
  }
  std::vector<json::ObjectPtr> list(const api::Resource& resource, const cache::WatchSpec& spec,
                                    const os::CancelScope& scope) override {
    return inner_->list(resource, spec, scope);
  }
  std::string get_path(const std::string& path, std::size_t max_bytes,
                       const os::CancelScope& scope) override {
    return inner_->get_path(path, max_bytes, scope);
  }
  void record_event(const EventInput& event) override { inner_->record_event(event); }
  [[nodiscard]] bool has_write_backlog(std::string_view ns) const override {
    return inner_->has_write_backlog(ns);
  }
  [[nodiscard]] std::size_t write_limit(std::string_view ns) const override {
    return inner_->write_limit(ns);
  }

 private:
  const std::shared_ptr<ClusterClient> inner_;
};

}  // namespace davit::client
