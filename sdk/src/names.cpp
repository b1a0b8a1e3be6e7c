#include <davit/names.hpp>

#include <algorithm>
#include <cstdint>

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

// The hash is FNV-1a followed by MurmurHash3's finalizer, without which similar strings would share their
// leading digits.
std::string short_hash(std::string_view text, std::size_t digits) {
  std::uint64_t hash = 0xcbf29ce484222325;
  for (const char byte : text) hash = (hash ^ static_cast<unsigned char>(byte)) * 0x100000001b3;
  for (const std::uint64_t factor : {0xff51afd7ed558ccd, 0xc4ceb9fe1a85ec53})
    hash = (hash ^ (hash >> 33U)) * factor;
  hash ^= hash >> 33U;
  std::string hex(16, '0');
  for (auto digit = hex.rbegin(); digit != hex.rend(); ++digit, hash /= 16)
    *digit = "0123456789abcdef"[hash % 16];
  return hex.substr(0, digits);
}

std::string shortened(std::string_view name, std::size_t limit) {
  constexpr std::size_t digits = 10;
  if (name.size() <= limit) return std::string(name);
  std::string_view beginning = name.substr(0, limit - digits - 1);
  // No part of a name may begin with a dash.
  if (beginning.ends_with('.')) beginning.remove_suffix(1);
  return std::string(beginning) + '-' + short_hash(name, digits);
}

}  // namespace davit
