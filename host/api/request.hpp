#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace davit::api {

enum class Method : std::uint8_t { Get, Post, Put, Patch, Delete };

/// Such as "GET".
std::string_view method_name(Method method) noexcept;

/// One request to the API server. Every method but `Get` is a write.
struct Request {
  Method method = Method::Get;
  /// Already percent-encoded, and without the server's path prefix.
  std::string path;
  /// Not yet encoded.
  std::vector<std::pair<std::string, std::string>> query;
  std::string body;
  std::string content_type = "application/json";
  std::string accept = "application/json";
  /// Who shares the limit on writes in flight: a plugin's name, or nothing for the host.
  std::string flow;
  /// Within a flow, higher goes first.
  std::int32_t priority = 0;
};

/// "/api/v1" or "/apis/GROUP/VERSION". Throws `Code::Invalid` if either is no path segment.
std::string group_version_path(std::string_view group, std::string_view version);

/// A kind as the API server serves it.
struct Resource {
  std::string group;  ///< Empty for the core group.
  std::string version;
  std::string kind;
  std::string plural;
  bool namespaced = true;
  bool has_status = false;
  /// Its singular and its short names.
  std::vector<std::string> aliases;

  [[nodiscard]] std::string api_version() const;

  /// The path of all objects in a namespace, or in every namespace if `ns` is empty. `ns` is ignored
  /// for a cluster-scoped kind. Throws `Code::Invalid` for a namespace that is no path segment.
  [[nodiscard]] std::string collection_path(std::string_view ns) const;

  /// The path of one object. Throws `Code::Invalid` for a name that is empty, "." or "..", or holds
  /// "/" or "%", and for a namespaced kind without `ns`.
  [[nodiscard]] std::string object_path(std::string_view ns, std::string_view name,
                                        std::string_view subresource = {}) const;
};

}  // namespace davit::api
