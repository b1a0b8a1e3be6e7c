#include <davit/text.hpp>

#include "json_scan.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>
#include <utility>

namespace davit {
namespace {

constexpr std::string_view replacement_character = "\xEF\xBF\xBD";

bool is_continuation(char byte) noexcept {
  return (static_cast<unsigned char>(byte) & 0xC0U) == 0x80U;
}

// Returns the length of the UTF-8 sequence that starts `text`, or 0 if it is cut short, overlong, a surrogate
// or past U+10FFFF.
std::size_t sequence_length(std::string_view text) noexcept {
  const auto lead = static_cast<unsigned char>(text[0]);
  if (lead < 0x80) return 1;
  if (lead < 0xC2 || lead > 0xF4) return 0;
  std::size_t length = 2;
  if (lead >= 0xE0) length = lead >= 0xF0 ? 4 : 3;
  if (text.size() < length) return 0;
  for (std::size_t i = 1; i < length; ++i) {
    if (!is_continuation(text[i])) return 0;
  }
  const auto next = static_cast<unsigned char>(text[1]);
  const bool overlong = (lead == 0xE0 && next < 0xA0) || (lead == 0xF0 && next < 0x90);
  const bool unassignable = (lead == 0xED && next > 0x9F) || (lead == 0xF4 && next > 0x8F);
  return overlong || unassignable ? 0 : length;
}

void append_escape(std::string& out, char ascii) {
  constexpr std::string_view named = "\"\\\n\r\t";
  constexpr std::string_view names = "\"\\nrt";
  constexpr std::string_view digits = "0123456789abcdef";
  out += '\\';
  if (const auto found = named.find(ascii); found != std::string_view::npos) {
    out += names[found];
    return;
  }
  const auto value = static_cast<unsigned char>(ascii);
  out += "u00";
  out += digits[value / 16U];
  out += digits[value % 16U];
}

// If `text` starts with a character that YAML forbids or treats as a line break, returns its length in bytes
// and its code point. Otherwise the length is 0.
std::pair<std::size_t, unsigned> leading_yaml_special(std::string_view text) noexcept {
  const auto low_bits = [&](std::size_t at) { return static_cast<unsigned char>(text[at]) & 0x3FU; };
  if (text.starts_with('\x7F')) return {1, 0x7F};
  if (text.starts_with('\xC2') && text.size() > 1 && low_bits(1) < 0x20) return {2, 0x80 + low_bits(1)};
  for (const std::string_view wide : {"\u2028", "\u2029", "\uFEFF", "\uFFFE", "\uFFFF"}) {
    if (text.starts_with(wide)) return {3, (low_bits(0) & 0xFU) << 12U | low_bits(1) << 6U | low_bits(2)};
  }
  return {};
}

}  // namespace

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> pieces;
  if (text.empty()) return pieces;
  for (auto end = text.find(separator); end != std::string_view::npos; end = text.find(separator)) {
    pieces.push_back(text.substr(0, end));
    text.remove_prefix(end + 1);
  }
  pieces.push_back(text);
  return pieces;
}

std::string_view trim(std::string_view text) {
  constexpr std::string_view space = " \t\n\v\f\r";
  const auto first = text.find_first_not_of(space);
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(space) - first + 1);
}

std::string lower_case(std::string_view text) {
  std::string out(text);
  for (char& letter : out) {
    if (letter >= 'A' && letter <= 'Z') letter = static_cast<char>(letter - 'A' + 'a');
  }
  return out;
}

std::string quote(std::string_view text) {
  std::string out;
  append_quoted(out, text);
  return out;
}

// Most strings are short, so the calls into std::string would cost more than the copying.
[[gnu::flatten]] void append_quoted(std::string& out, std::string_view text) {
  out += '"';
  while (true) {
    const auto plain = static_cast<std::size_t>(
        detail::skip_plain_characters(text.data(), text.data() + text.size()) - text.data());
    out += text.substr(0, plain);
    text.remove_prefix(plain);
    if (text.empty()) break;

    const std::size_t length = sequence_length(text);
    if (length == 1) {
      append_escape(out, text[0]);
    } else {
      out += length == 0 ? replacement_character : text.substr(0, length);
    }
    text.remove_prefix(length == 0 ? 1 : length);
  }
  out += '"';
}

std::string escape_for_yaml(std::string_view json) {
  std::string out;
  while (!json.empty()) {
    const auto [length, code_point] = leading_yaml_special(json);
    if (length == 0) {
      out += json.front();
    } else {
      // The digits must stay in lower case, since the node agent stores digests of this output.
      out += "\\u";
      for (const unsigned shift : {12U, 8U, 4U, 0U}) out += "0123456789abcdef"[code_point >> shift & 0xFU];
    }
    json.remove_prefix(std::max<std::size_t>(length, 1));
  }
  return out;
}

std::size_t valid_utf8_length(std::string_view text) noexcept {
  std::size_t at = 0;
  while (at < text.size()) {
    // Nearly everything that an API server sends is ASCII, which is checked four words at a time.
    if (std::array<std::uint64_t, 4> words{}; text.size() - at >= sizeof words) {
      std::memcpy(words.data(), &text[at], sizeof words);
      if (((words[0] | words[1] | words[2] | words[3]) & 0x8080808080808080U) == 0) {
        at += sizeof words;
        continue;
      }
    }
    const std::size_t length =
        static_cast<unsigned char>(text[at]) < 0x80 ? 1 : sequence_length(text.substr(at));
    if (length == 0) break;
    at += length;
  }
  return at;
}

std::string valid_utf8(std::string_view text) {
  std::size_t good = valid_utf8_length(text);
  std::string out(text.substr(0, good));
  while (good < text.size()) {
    text.remove_prefix(good + 1);
    good = valid_utf8_length(text);
    out.append(replacement_character).append(text.substr(0, good));
  }
  return out;
}

std::string_view truncate(std::string_view text, std::size_t limit) noexcept {
  if (text.size() <= limit) return text;
  while (limit > 0 && is_continuation(text[limit])) --limit;
  return text.substr(0, limit);
}

}  // namespace davit
