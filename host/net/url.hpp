#pragma once

#include "net/message.hpp"

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace davit::net {

struct Url {
  /// In lower case.
  std::string scheme;
  /// Decoded.
  std::string user;
  std::string password;
  /// In lower case. An IPv6 address has no brackets.
  std::string host;
  /// The scheme's usual port unless one was given; 0 if it has none.
  std::uint16_t port = 0;
  /// Still encoded. The query has no "?".
  std::string path;
  std::string query;

  /// The host and port, such as "[fd00::1]:443".
  [[nodiscard]] std::string authority() const;
  /// The same without the scheme's usual port.
  [[nodiscard]] std::string host_header() const;
};

/// Reads an absolute URL. Throws `Code::Invalid`, without quoting the text, which may hold a password.
Url parse_url(std::string_view text);

/// "host:port", with an IPv6 address in brackets.
std::string join_host_port(std::string_view host, std::string_view port);

/// The 4 or 16 bytes of an IP address, or none for any other text.
std::optional<std::string> parse_ip(std::string_view text);

/// Percent-encodes all but letters, digits and "-._~".
std::string encode_component(std::string_view text);
/// Percent-encodes what cannot stand in one segment of a path.
std::string encode_segment(std::string_view text);
/// Encodes the parameters and adds them to the target's query, which it starts if there is none.
void append_query(std::string& target, const Fields& parameters);

/// The target of a request line, decoded.
struct Target {
  std::string path;
  Fields query;
};
std::optional<Target> parse_target(std::string_view text);

}  // namespace davit::net
