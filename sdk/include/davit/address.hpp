#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace davit {

/// Parses a decimal port number from 1 to 65535. Returns nothing for any other string.
std::optional<std::uint16_t> parse_port(std::string_view text) noexcept;

/// The parts of an address to listen on.
struct HostPort {
  /// Points into the string that was split, and has no brackets. It is empty for an address such as ":8080".
  std::string_view host;
  /// Whether the host was written in brackets, as an IPv6 address is.
  bool bracketed = false;
  /// The port 0 asks the kernel for any free port.
  std::uint16_t port = 0;
};

/// Splits "HOST:PORT" at its last colon. Returns nothing unless a port from 0 to 65535 follows that colon.
/// The caller must validate the host.
std::optional<HostPort> split_host_port(std::string_view text) noexcept;

/// Returns the kernel's host name. In a Pod that is the Pod's name, unless the Pod sets `hostname` or
/// `hostNetwork`.
std::string host_name();

}  // namespace davit
