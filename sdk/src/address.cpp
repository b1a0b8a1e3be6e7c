#include <davit/address.hpp>

#include <sys/utsname.h>

#include <charconv>

namespace davit {
namespace {

std::optional<std::uint16_t> parse_port_or_zero(std::string_view text) noexcept {
  std::uint16_t port = 0;
  const auto [stop, failure] = std::from_chars(text.begin(), text.end(), port);
  if (failure != std::errc() || stop != text.end()) return std::nullopt;
  return port;
}

}  // namespace

std::optional<std::uint16_t> parse_port(std::string_view text) noexcept {
  const auto port = parse_port_or_zero(text);
  return port == 0 ? std::nullopt : port;
}

std::optional<HostPort> split_host_port(std::string_view text) noexcept {
  const auto colon = text.rfind(':');
  if (colon == std::string_view::npos) return std::nullopt;
  const auto port = parse_port_or_zero(text.substr(colon + 1));
  if (!port) return std::nullopt;
  const std::string_view host = text.substr(0, colon);
  const bool bracketed = host.starts_with('[') && host.ends_with(']');
  return HostPort{bracketed ? host.substr(1, host.size() - 2) : host, bracketed, *port};
}

std::string host_name() {
  utsname names{};
  ::uname(&names);
  return names.nodename;
}

}  // namespace davit
