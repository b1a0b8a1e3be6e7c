#pragma once

#include <compare>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace davit::api {

enum class Method : std::uint8_t { Get, Post, Put, Patch, Delete };

/// Returns the HTTP method, such as "GET".
std::string_view method_name(Method method) noexcept;

/// Says whom a write is queued for, when writes are limited.
struct Flow {
  std::string plugin;  ///< This is empty for the host itself.
  std::string ns;

  auto operator<=>(const Flow&) const = default;
};

/// One request to the API server. Every method but `Get` is a write.
struct Request {
  Method method = Method::Get;
  /// The path is already percent-encoded, and lacks the path prefix of the server's URL.
  std::string path;
  /// The query is not percent-encoded yet.
  std::vector<std::pair<std::string, std::string>> query;
  std::string body;
  std::string content_type = "application/json";
  std::string accept = "application/json";
  /// The resource that is written, such as "pods/status". Writes to one resource have a similar latency.
  std::string resource;
  Flow flow;
  /// Within a flow, writes of higher priority are sent first.
  std::int32_t priority = 0;
  /// If set, this runs just before each attempt at a write is sent. It can throw to prevent that.
  std::function<void()> before_send;
  /// If set, this gets each warning about an unknown or duplicate field, which is then not logged.
  std::function<void(const std::string&)> on_field_warning;
};

/// Returns "/api/v1" or "/apis/GROUP/VERSION". Throws `Code::Invalid` if either is not a valid path segment.
std::string group_version_path(std::string_view group, std::string_view version);

/// A kind as the API server serves it.
struct Resource {
  std::string group;  ///< This is empty for the core group.
  std::string version;
  std::string kind;
  std::string plural;
  bool namespaced = true;
  bool has_status = false;
  /// The singular name and the short names.
  std::vector<std::string> aliases;

  [[nodiscard]] std::string api_version() const;

  /// Returns the path of all objects in a namespace, or in every namespace if `ns` is empty. `ns` is ignored
  /// for a cluster-scoped kind. Throws `Code::Invalid` for a namespace that is not a valid path segment.
  [[nodiscard]] std::string collection_path(std::string_view ns) const;

  /// Returns the path of one object. Throws `Code::Invalid` for a name that is empty, "." or "..", or
  /// contains "/" or "%", and for a namespaced kind without `ns`.
  [[nodiscard]] std::string object_path(std::string_view ns, std::string_view name,
                                        std::string_view subresource = {}) const;
};

}  // namespace davit::api
