#include <davit/names.hpp>

#include <algorithm>

namespace davit {
namespace {

bool is_lower_or_digit(char c) noexcept {
  return (c >= 'a' && c <= 'z') || (c >= '0' && c <= '9');
}

bool is_alphanumeric(char c) noexcept {
  return is_lower_or_digit(c) || (c >= 'A' && c <= 'Z');
}

bool is_word(std::string_view text, bool (*anywhere)(char), std::string_view inside) noexcept {
  return !text.empty() && anywhere(text.front()) && anywhere(text.back()) &&
         std::ranges::all_of(text,
                             [&](char c) { return anywhere(c) || inside.find(c) != std::string_view::npos; });
}

}  // namespace

bool is_dns_label(std::string_view text) noexcept {
  return text.size() <= 63 && is_word(text, is_lower_or_digit, "-");
}

// Unlike DNS, the API server puts no limit on the length of each part.
bool is_dns_subdomain(std::string_view text) noexcept {
  if (text.size() > 253) return false;
  for (auto dot = text.find('.'); dot != std::string_view::npos; dot = text.find('.')) {
    if (!is_word(text.substr(0, dot), is_lower_or_digit, "-")) return false;
    text.remove_prefix(dot + 1);
  }
  return is_word(text, is_lower_or_digit, "-");
}

bool is_label_key(std::string_view text) noexcept {
  if (const auto slash = text.find('/'); slash != std::string_view::npos) {
    if (!is_dns_subdomain(text.substr(0, slash))) return false;
    text.remove_prefix(slash + 1);
  }
  return !text.empty() && is_label_value(text);
}

bool is_label_value(std::string_view text) noexcept {
  return text.empty() || (text.size() <= 63 && is_word(text, is_alphanumeric, "._-"));
}

}  // namespace davit
