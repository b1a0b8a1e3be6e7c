// Parses the headers by which a client names a Sandbox. Their names, defaults and error messages are part of
// agent-sandbox's protocol.
#pragma once

#include <davit/key.hpp>

#include <cstdint>
#include <string>
#include <string_view>
#include <variant>

namespace sandbox::router {

struct Header {
  /// An empty value counts as an absent header.
  std::string_view value;
  /// A repeated header is rejected, because a proxy in front of the router may have checked another of its
  /// values.
  bool is_repeated = false;
};

/// The headers X-Sandbox-ID, -Namespace, -Port, -Pod-IP and -UID.
struct RoutingHeaders {
  Header id;
  Header ns;
  Header port;
  Header pod_ip;
  Header uid;
};

/// What a request asks for. It has no IP address, because a client never chooses one.
struct Target {
  davit::Key sandbox;
  std::uint16_t port = 0;
  /// If this is not empty, the Sandbox must have this UID. It points into the request.
  std::string_view uid;
};

struct BadHeader {
  std::string_view detail;
};

std::variant<Target, BadHeader> parse_target(const RoutingHeaders& headers);

/// Returns the token of an Authorization header of the Bearer scheme, or else an empty string.
std::string_view bearer_token(const Header& authorization);

/// Returns "NAMESPACE/NAME". The host counts the open requests for a Sandbox under this tag.
std::string tag_of(const davit::Key& sandbox);
davit::Key sandbox_of_tag(std::string_view tag);
std::string_view namespace_of_tag(std::string_view tag);

}  // namespace sandbox::router
