// Parsers for registry hosts, registry URLs, digests and image references.
#pragma once

#include <string>
#include <string_view>

namespace nodeagent {

/// Returns whether `text` is "host" or "host:port". The host is a name, an IPv4 address, or an IPv6 address
/// in brackets.
bool is_host_port(std::string_view text);

/// Returns whether `text` is an http or https URL whose host passes `is_host_port`, and which has only
/// printable ASCII and no spaces.
bool is_http_url(std::string_view text);

/// Returns whether `text` is "sha256:HEX" or "sha512:HEX".
bool is_digest(std::string_view text);

struct ImageRef {
  std::string registry;
  std::string repository;
  /// Exactly one of `tag` and `digest` is set.
  std::string tag;
  std::string digest;

  bool operator==(const ImageRef&) const = default;
};

/// Parses "[REGISTRY/]REPOSITORY[:TAG][@DIGEST]" with Docker's defaults. A digest overrides a tag. Throws
/// `Code::Invalid`.
ImageRef parse_image_ref(std::string_view text);

}  // namespace nodeagent
