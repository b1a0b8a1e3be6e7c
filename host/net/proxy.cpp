#include "net/proxy.hpp"

#include <davit/address.hpp>
#include <davit/error.hpp>
#include <davit/text.hpp>

#include <algorithm>
#include <charconv>

namespace davit::net {
namespace {

constexpr auto npos = std::string_view::npos;

/// Returns the bytes of an IP address. An IPv4-mapped address such as ::ffff:10.0.0.1 is returned as IPv4.
std::optional<std::string> address_of(std::string_view text) {
  constexpr std::string_view mapped("\0\0\0\0\0\0\0\0\0\0\xff\xff", 12);
  auto bytes = parse_ip(text);
  if (bytes && bytes->starts_with(mapped)) bytes->erase(0, mapped.size());
  return bytes;
}

bool in_network(std::string_view host, std::string_view cidr) {
  const std::size_t slash = cidr.find('/');
  const auto address = address_of(host);
  const auto network = address_of(cidr.substr(0, slash));
  if (!address || !network || address->size() != network->size()) return false;

  const std::string_view length = cidr.substr(slash + 1);
  std::size_t bits = 0;
  const auto [end, failure] = std::from_chars(length.begin(), length.end(), bits);
  if (failure != std::errc() || end != length.end() || bits > 8 * network->size()) return false;
  for (std::size_t bit = 0; bit < bits; ++bit) {
    if ((((*address)[bit / 8] ^ (*network)[bit / 8]) & (0x80 >> (bit % 8))) != 0) return false;
  }
  return true;
}

bool covers_host(std::string_view entry, std::string_view host) {
  if (entry.starts_with('[') && entry.ends_with(']')) entry = entry.substr(1, entry.size() - 2);
  if (const auto address = address_of(host)) return address == address_of(entry);
  if (entry.starts_with("*.")) entry.remove_prefix(1);
  if (entry.starts_with('.')) return host.ends_with(entry);
  return !entry.empty() && (host == entry || host.ends_with(concat(".", entry)));
}

bool covers(std::string_view entry, const Url& server) {
  if (entry == "*") return true;
  if (entry.find('/') != npos) return in_network(server.host, entry);
  // An IPv6 address without brackets has colons but no port.
  const std::size_t colon = entry.rfind(':');
  if (colon == npos || entry.ends_with(']') || parse_ip(entry)) return covers_host(entry, server.host);
  return parse_port(entry.substr(colon + 1)) == server.port &&
         covers_host(entry.substr(0, colon), server.host);
}

}  // namespace

Url parse_proxy_url(std::string_view text) {
  Url url = parse_url(text.find("://") == npos ? concat("http://", text) : std::string(text));
  // The scheme socks5h asks the proxy to resolve names, which this client always does.
  if (url.scheme == "socks5h") url.scheme = "socks5";
  if (url.scheme != "http" && url.scheme != "https" && url.scheme != "socks5") {
    throw Error(Code::Invalid,
                concat("the proxy's scheme is ", quote(url.scheme), ", not http, https or socks5"));
  }
  return url;
}

bool bypasses_proxy(const Url& server, std::string_view no_proxy) {
  return std::ranges::any_of(split(no_proxy, ','),
                             [&](std::string_view entry) { return covers(lower_case(trim(entry)), server); });
}

std::string proxy_from_environment(const Url& server,
                                   const std::function<std::string(const std::string& name)>& environment) {
  const auto spelling = [&](const std::string& name) {
    return environment(name).empty() ? lower_case(name) : name;
  };
  const std::string variable = spelling(server.scheme == "https" ? "HTTPS_PROXY" : "HTTP_PROXY");
  std::string proxy = environment(variable);
  if (proxy.empty() || server.host == "localhost" || bypasses_proxy(server, "127.0.0.0/8,::1") ||
      bypasses_proxy(server, environment(spelling("NO_PROXY")))) {
    return {};
  }
  try {
    parse_proxy_url(proxy);
  } catch (const Error& error) {
    throw error.within(variable);
  }
  return proxy;
}

}  // namespace davit::net
