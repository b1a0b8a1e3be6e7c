#pragma once

#include <string_view>

namespace davit::detail {

/// Removes the decimal digits that start `text`, and returns them.
inline std::string_view take_digits(std::string_view& text) noexcept {
  const std::string_view digits = text.substr(0, text.find_first_not_of("0123456789"));
  text.remove_prefix(digits.size());
  return digits;
}

/// Removes `expected` if it starts `text`.
inline bool take(std::string_view& text, char expected) noexcept {
  if (!text.starts_with(expected)) return false;
  text.remove_prefix(1);
  return true;
}

/// Removes a leading sign, and returns whether it was a minus.
inline bool take_sign(std::string_view& text) noexcept {
  return !take(text, '+') && take(text, '-');
}

}  // namespace davit::detail
