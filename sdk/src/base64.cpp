#include <davit/base64.hpp>

#include <davit/error.hpp>

#include <array>
#include <cstdint>

namespace davit {
namespace {

constexpr std::string_view alphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
constexpr std::uint8_t no_digit = 0xFF;

constexpr auto digit_values = [] {
  std::array<std::uint8_t, 256> values{};
  values.fill(no_digit);
  for (std::uint8_t value = 0; const char digit : alphabet)
    values[static_cast<unsigned char>(digit)] = value++;
  return values;
}();

}  // namespace

std::string encode_base64(std::string_view bytes) {
  std::string text((bytes.size() + 2) / 3 * 4, '=');
  const auto byte = [bytes](std::size_t at) -> std::uint32_t {
    return at < bytes.size() ? static_cast<unsigned char>(bytes[at]) : 0U;
  };
  char* next = text.data();
  for (std::size_t at = 0; at < bytes.size(); at += 3) {
    const std::uint32_t group = byte(at) << 16U | byte(at + 1) << 8U | byte(at + 2);
    *next++ = alphabet[group >> 18U];
    *next++ = alphabet[group >> 12U & 0x3FU];
    if (at + 1 < bytes.size()) *next++ = alphabet[group >> 6U & 0x3FU];
    if (at + 2 < bytes.size()) *next++ = alphabet[group & 0x3FU];
  }
  return text;
}

std::string decode_base64(std::string_view text) {
  const auto refusal = [] { return Error(Code::Invalid, "it is not base64"); };
  std::string bytes;
  bytes.reserve(text.size() / 4 * 3);
  std::uint32_t bits = 0;
  unsigned held = 0;
  std::size_t length = 0;
  std::size_t padding = 0;
  for (const char letter : text) {
    if (letter == '\r' || letter == '\n') continue;
    ++length;
    if (letter == '=') {
      ++padding;
      continue;
    }
    const std::uint8_t value = digit_values[static_cast<unsigned char>(letter)];
    if (value == no_digit || padding > 0) throw refusal();
    bits = bits << 6U | value;
    held += 6;
    if (held < 8) continue;
    held -= 8;
    bytes += static_cast<char>(bits >> held & 0xFFU);
  }
  if (length % 4 != 0 || padding > 2) throw refusal();
  return bytes;
}

}  // namespace davit
