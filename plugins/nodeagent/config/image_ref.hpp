// The grammars of registries: their names, their URLs, and references to what they hold.
#pragma once

#include <string>
#include <string_view>

namespace nodeagent {

/// "host" or "host:port", where the host is a name, an IPv4 address or an IPv6 address in brackets.
bool is_host_port(std::string_view text);

/// An http or https URL whose authority is as above, and whose rest needs no encoding.
bool is_http_url(std::string_view text);

/// "sha256:HEX" or "sha512:HEX".
bool is_digest(std::string_view text);

struct ImageRef {
  std::string registry;
  std::string repository;
  /// One of these two is empty.
  std::string tag;
  std::string digest;

  bool operator==(const ImageRef&) const = default;
};

/// Reads "[REGISTRY/]REPOSITORY[:TAG][@DIGEST]", with Docker's defaults. Throws `Code::Invalid`.
ImageRef parse_image_ref(std::string_view text);

}  // namespace nodeagent
