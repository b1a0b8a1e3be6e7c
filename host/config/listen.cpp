#include "config/listen.hpp"

#include <davit/address.hpp>
#include <davit/error.hpp>
#include <davit/names.hpp>
#include <davit/text.hpp>

#include <arpa/inet.h>

namespace davit::config {
namespace {

bool is_address(int family, std::string_view text) {
  in6_addr address{};
  return text.find('\0') == std::string_view::npos &&
         ::inet_pton(family, std::string(text).c_str(), &address) == 1;
}

bool is_ipv4_or_name(std::string_view host) {
  const bool numeric = host.find_first_not_of("0123456789.") == std::string_view::npos;
  return numeric ? is_address(AF_INET, host) : is_dns_subdomain(lower_case(host));
}

bool has_valid_host(const HostPort& address) {
  if (address.bracketed) return is_address(AF_INET6, address.host);
  return address.host.empty() || is_ipv4_or_name(address.host);
}

}  // namespace

Listen parse_listen(std::string_view text) {
  const auto address = split_host_port(text);
  if (!address || !has_valid_host(*address)) {
    throw Error(Code::Invalid, concat(quote(truncate(text, 64)),
                                      " is not an address such as :8080, 127.0.0.1:8080 or [::1]:8080"));
  }
  return {std::string(address->host), address->port};
}

}  // namespace davit::config
