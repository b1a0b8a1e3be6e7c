#pragma once

#include "net/message.hpp"

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace davit::net {

struct Url {
  /// The scheme is in lower case.
  std::string scheme;
  /// This is percent-decoded.
  std::string user;
  std::string password;
  /// The host is in lower case. An IPv6 address has no brackets.
  std::string host;
  /// If the URL gives no port, this is the scheme's default port, or 0 for an unknown scheme.
  std::uint16_t port = 0;
  /// The path and the query are still percent-encoded. The query has no leading "?".
  std::string path;
  std::string query;

  /// Returns the host and port, such as "[fd00::1]:443".
  [[nodiscard]] std::string authority() const;
  /// Like `authority`, but leaves out the scheme's default port.
  [[nodiscard]] std::string host_header() const;
};

/// Parses an absolute URL. Throws `Code::Invalid` without quoting the URL, which may contain a password.
Url parse_url(std::string_view text);

/// Returns "host:port", with an IPv6 address in brackets.
std::string join_host_port(std::string_view host, std::string_view port);

/// Returns the 4 or 16 bytes of an IP address, or nothing for any other string.
std::optional<std::string> parse_ip(std::string_view text);

/// Percent-encodes everything except letters, digits and "-._~".
std::string encode_component(std::string_view text);
/// Percent-encodes the characters that are not allowed in one segment of a path.
std::string encode_segment(std::string_view text);
/// Percent-encodes the parameters and appends them to the query of `target`, which need not have one yet.
void append_query(std::string& target, const Fields& parameters);

/// The percent-decoded target of a request line.
struct Target {
  std::string path;
  Fields query;
};
std::optional<Target> parse_target(std::string_view text);

}  // namespace davit::net
