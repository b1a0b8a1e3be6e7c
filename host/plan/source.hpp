#pragma once

#include "api/cluster.hpp"
#include "api/request.hpp"
#include "cache/watch_spec.hpp"
#include "client/operation.hpp"
#include "json/object.hpp"
#include "os/cancel_scope.hpp"

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace davit::plan {

/// The cluster that a plan reads. This interface has no way to change an object. Every method is thread-safe.
class Source {
 public:
  virtual ~Source() = default;

  [[nodiscard]] virtual bool is_offline() const = 0;

  /// Returns the resource of a kind, or null if the cluster does not serve it.
  virtual std::shared_ptr<const api::Resource> discover(std::string_view api_version, std::string_view kind,
                                                        const os::CancelScope& scope) = 0;
  /// Returns each apiVersion in which the cluster serves a kind.
  virtual std::vector<std::string> versions_of(std::string_view group, std::string_view kind,
                                               const os::CancelScope& scope) = 0;

  /// Returns the objects for a cache. They may come from a watch, and so be slightly out of date.
  virtual std::vector<json::ObjectPtr> snapshot(const api::Resource& resource, const cache::WatchSpec& spec,
                                                const os::CancelScope& scope) = 0;
  virtual std::vector<json::ObjectPtr> list(const api::Resource& resource, const cache::WatchSpec& spec,
                                            const os::CancelScope& scope) = 0;
  /// Returns null if there is no such object.
  virtual json::ObjectPtr get(const api::Resource& resource, const std::string& ns, const std::string& name,
                              const std::string& subresource, const os::CancelScope& scope) = 0;
  virtual std::string get_path(const std::string& path, std::size_t max_bytes,
                               const os::CancelScope& scope) = 0;

  /// Creates an object for which `is_review` holds, and returns it with the answer in its status.
  virtual json::ObjectPtr review(const api::Resource& resource, const client::Operation& operation,
                                 const os::CancelScope& scope) = 0;

  /// Call this after each plan. It stops the watches that the plan did not use.
  virtual void stop_unused_watches() = 0;
};

/// Returns whether the kinds of an API group are only questions, such as SubjectAccessReview, which the API
/// server answers and does not store.
constexpr bool is_review(std::string_view group) {
  return group == "authorization.k8s.io" || group == "authentication.k8s.io";
}

/// Returns a source that reads from an API server. With `watches`, it keeps each snapshot up to date instead
/// of listing again.
std::unique_ptr<Source> make_api_source(api::Cluster cluster, bool watches);

/// Returns a source that serves the built-in kinds, has no objects, and allows every access review.
std::unique_ptr<Source> make_offline_source();

}  // namespace davit::plan
