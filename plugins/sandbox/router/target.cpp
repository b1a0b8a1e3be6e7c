#include "sandbox/router/target.hpp"

#include <davit/address.hpp>
#include <davit/names.hpp>
#include <davit/text.hpp>

#include <arpa/inet.h>

#include <algorithm>

namespace sandbox::router {
namespace {

constexpr std::size_t max_token_bytes = 16 << 10;

// An address with a zone, such as "fe80::1%eth0", is rejected.
bool is_ip_address(std::string_view text) {
  if (text.size() >= INET6_ADDRSTRLEN || text.find('\0') != std::string_view::npos) return false;
  const int family = text.find(':') == std::string_view::npos ? AF_INET : AF_INET6;
  in6_addr parsed{};
  return ::inet_pton(family, std::string(text).c_str(), &parsed) == 1;
}

std::string_view value_or(const Header& header, std::string_view fallback) {
  return header.value.empty() ? fallback : header.value;
}

}  // namespace

std::variant<Target, BadHeader> parse_target(const RoutingHeaders& headers) {
  const auto& [id, ns, port, pod_ip, uid] = headers;
  if (id.value.empty() && !id.is_repeated) return BadHeader{"X-Sandbox-ID header is required."};
  if (id.is_repeated || !davit::is_dns_label(id.value)) return BadHeader{"Invalid sandbox ID format."};

  const std::string_view ns_name = value_or(ns, "default");
  if (ns.is_repeated || !davit::is_dns_label(ns_name)) return BadHeader{"Invalid namespace format."};

  const auto port_number = davit::parse_port(value_or(port, "8888"));
  if (port.is_repeated || !port_number) return BadHeader{"Invalid port format."};

  if (pod_ip.is_repeated || (!pod_ip.value.empty() && !is_ip_address(pod_ip.value)))
    return BadHeader{"Invalid target IP address."};
  if (uid.is_repeated) return BadHeader{"Invalid sandbox UID format."};
  return Target{{std::string(ns_name), std::string(id.value)}, *port_number, uid.value};
}

std::string_view bearer_token(const Header& authorization) {
  constexpr std::string_view scheme = "bearer ";
  const std::string_view value = authorization.value;
  if (authorization.is_repeated || davit::lower_case(value.substr(0, scheme.size())) != scheme) return {};
  const std::string_view token = davit::trim(value.substr(scheme.size()));
  const bool is_printable = std::ranges::all_of(token, [](char c) { return c > ' ' && c <= '~'; });
  return is_printable && token.size() <= max_token_bytes ? token : std::string_view();
}

std::string tag_of(const davit::Key& sandbox) {
  std::string tag;
  tag.reserve(sandbox.ns.size() + 1 + sandbox.name.size());
  tag.append(sandbox.ns).append("/").append(sandbox.name);
  return tag;
}

davit::Key sandbox_of_tag(std::string_view tag) {
  return {std::string(namespace_of_tag(tag)), std::string(tag.substr(tag.find('/') + 1))};
}

std::string_view namespace_of_tag(std::string_view tag) {
  return tag.substr(0, tag.find('/'));
}

}  // namespace sandbox::router
