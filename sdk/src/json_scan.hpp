// Finds the end of the plain characters in a JSON string, eight bytes at a time.
#pragma once

#include <bit>
#include <cstdint>
#include <cstring>

namespace davit::detail {

/// Returns the first byte from `at` on that is a quote, a backslash, a control character or not ASCII, or
/// `end` if there is none.
inline const char* skip_plain_characters(const char* at, const char* end) noexcept {
  if constexpr (std::endian::native == std::endian::little) {
    constexpr std::uint64_t each_byte = 0x0101010101010101U;
    for (std::uint64_t word = 0; end - at >= 8; at += 8) {
      std::memcpy(&word, at, sizeof word);
      // Each term sets the top bit of the bytes of one kind. A carry can also set that of a later byte, which
      // does no harm, since only the first is used.
      const std::uint64_t quotes = (word ^ (each_byte * '"')) - each_byte;
      const std::uint64_t backslashes = (word ^ (each_byte * '\\')) - each_byte;
      const std::uint64_t below_space = word - each_byte * ' ';
      const std::uint64_t above_tilde = word | (word + each_byte);
      const std::uint64_t found = (quotes | backslashes | below_space | above_tilde) & (each_byte << 7U);
      if (found != 0) return at + std::countr_zero(found) / 8;
    }
  }
  const auto is_plain = [](unsigned char byte) {
    return byte >= ' ' && byte <= '~' && byte != '"' && byte != '\\';
  };
  while (at != end && is_plain(static_cast<unsigned char>(*at))) ++at;
  return at;
}

}  // namespace davit::detail
