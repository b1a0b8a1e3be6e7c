#include "net/message.hpp"

#include <davit/error.hpp>
#include <davit/text.hpp>

#include <boost/beast/http/status.hpp>

#include <algorithm>

namespace davit::net {
namespace {

char lower(char c) noexcept {
  return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
}

bool is_token_character(char c) noexcept {
  constexpr std::string_view marks = "-!#$%&'*+.^_`|~";
  return (lower(c) >= 'a' && lower(c) <= 'z') || (c >= '0' && c <= '9') ||
         marks.find(c) != std::string_view::npos;
}

bool is_control_character(char c) noexcept {
  return (static_cast<unsigned char>(c) < ' ' && c != '\t') || c == '\x7f';
}

}  // namespace

bool same_header(std::string_view a, std::string_view b) noexcept {
  return std::ranges::equal(a, b, [](char x, char y) { return lower(x) == lower(y); });
}

std::string_view find_header(const Fields& headers, std::string_view name) noexcept {
  for (const auto& [key, value] : headers) {
    if (same_header(key, name)) return value;
  }
  return {};
}

bool is_token(std::string_view text) noexcept {
  return !text.empty() && std::ranges::all_of(text, is_token_character);
}

void check_header(std::string_view name, std::string_view value) {
  if (!is_token(name)) throw Error(Code::Invalid, concat(quote(name), " is not a valid header name"));
  if (std::ranges::any_of(value, is_control_character)) {
    throw Error(Code::Invalid, concat("the ", name, " header contains a control character"));
  }
}

void append_headers(std::string& out, const Fields& headers) {
  for (const auto& [name, value] : headers) {
    check_header(name, value);
    out.append(name).append(": ").append(value).append("\r\n");
  }
}

std::string_view status_text(int status) noexcept {
  namespace http = boost::beast::http;
  const http::status known = http::int_to_status(static_cast<unsigned>(status));
  return known == http::status::unknown ? std::string_view() : std::string_view(http::obsolete_reason(known));
}

}  // namespace davit::net
