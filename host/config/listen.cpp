#include "config/listen.hpp"

#include <davit/error.hpp>
#include <davit/names.hpp>
#include <davit/text.hpp>

#include <arpa/inet.h>

#include <charconv>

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

}  // namespace

Listen parse_listen(std::string_view text) {
  const auto colon = text.rfind(':');
  std::string_view host = text.substr(0, colon);
  const std::string_view digits = colon == std::string_view::npos ? "" : text.substr(colon + 1);
  const bool bracketed = host.starts_with('[') && host.ends_with(']');
  if (bracketed) host = host.substr(1, host.size() - 2);

  std::uint16_t port = 0;
  const auto read = std::from_chars(digits.begin(), digits.end(), port);
  const bool good_host = bracketed ? is_address(AF_INET6, host) : host.empty() || is_ipv4_or_name(host);
  if (!good_host || read.ec != std::errc() || read.ptr != digits.end()) {
    throw Error(Code::Invalid, concat(quote(truncate(text, 64)),
                                      " is not an address such as :8080, 127.0.0.1:8080 or [::1]:8080"));
  }
  return {std::string(host), port};
}

}  // namespace davit::config
