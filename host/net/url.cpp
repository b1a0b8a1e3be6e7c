#include "net/url.hpp"

#include <davit/address.hpp>
#include <davit/error.hpp>
#include <davit/text.hpp>

#include <arpa/inet.h>
#include <boost/url/encode.hpp>
#include <boost/url/parse.hpp>
#include <boost/url/rfc/pchars.hpp>
#include <boost/url/rfc/unreserved_chars.hpp>

#include <algorithm>

namespace davit::net {
namespace {

namespace urls = boost::urls;

std::uint16_t default_port(std::string_view scheme) {
  if (scheme == "https") return 443;
  if (scheme == "http") return 80;
  return scheme.starts_with("socks5") ? 1080 : 0;
}

std::string bracketed(std::string_view host) {
  return host.find(':') == std::string_view::npos ? std::string(host) : concat("[", host, "]");
}

bool has_usable_host(const urls::url_view& url) {
  if (url.host_type() == urls::host_type::ipv6) return true;
  // Percent-encoded hosts are rejected, because they could put a line break into the Host header.
  return !url.encoded_host().empty() && std::ranges::all_of(url.encoded_host(), urls::unreserved_chars);
}

// Boost 1.81 reads "https://host:x" as a host with no port and the path "x".
bool has_rooted_path(const urls::url_view& url) {
  return url.encoded_path().empty() || url.encoded_path().starts_with('/');
}

std::string decode_form(urls::pct_string_view text) {
  urls::encoding_opts form;
  form.space_as_plus = true;
  return text.decode(form);
}

}  // namespace

std::string Url::authority() const {
  return join_host_port(host, std::to_string(port));
}

std::string Url::host_header() const {
  return port == default_port(scheme) ? bracketed(host) : authority();
}

Url parse_url(std::string_view text) {
  const auto parsed = urls::parse_uri(text);
  if (!parsed || !has_rooted_path(*parsed)) {
    throw Error(Code::Invalid, "it is not a URL of the form scheme://host[:port][/path]");
  }
  if (!has_usable_host(*parsed)) throw Error(Code::Invalid, "the URL has no host name or IP address");

  Url url{.scheme = lower_case(parsed->scheme()),
          .user = parsed->user(),
          .password = parsed->password(),
          .host = lower_case(parsed->host_address()),
          .path = std::string(parsed->encoded_path()),
          .query = std::string(parsed->encoded_query())};
  url.port = default_port(url.scheme);
  if (const std::string_view digits = parsed->port(); !digits.empty()) {
    const auto port = parse_port(digits);
    if (!port) throw Error(Code::Invalid, "the URL's port is not between 1 and 65535");
    url.port = *port;
  }
  return url;
}

std::string join_host_port(std::string_view host, std::string_view port) {
  return concat(bracketed(host), ":", port);
}

std::optional<std::string> parse_ip(std::string_view text) {
  const bool v6 = text.find(':') != std::string_view::npos;
  std::string bytes(v6 ? sizeof(in6_addr) : sizeof(in_addr), '\0');
  if (text.find('\0') != std::string_view::npos) return std::nullopt;
  if (::inet_pton(v6 ? AF_INET6 : AF_INET, std::string(text).c_str(), bytes.data()) != 1) return std::nullopt;
  return bytes;
}

std::string encode_component(std::string_view text) {
  return urls::encode(text, urls::unreserved_chars);
}

std::string encode_segment(std::string_view text) {
  return urls::encode(text, urls::pchars);
}

void append_query(std::string& target, const Fields& parameters) {
  std::string_view before = target.find('?') == std::string::npos ? "?" : "&";
  for (const auto& [name, value] : parameters) {
    target.append(before).append(encode_component(name)).append("=").append(encode_component(value));
    before = "&";
  }
}

std::optional<Target> parse_target(std::string_view text) {
  const auto parsed = text.starts_with('/') ? urls::parse_origin_form(text) : urls::parse_absolute_uri(text);
  if (!parsed || !has_rooted_path(*parsed)) return std::nullopt;
  Target target{.path = parsed->path()};
  for (const auto& parameter : parsed->encoded_params()) {
    if (!parameter.key.empty())
      target.query.emplace_back(decode_form(parameter.key), decode_form(parameter.value));
  }
  return target;
}

}  // namespace davit::net
