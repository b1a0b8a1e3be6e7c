#pragma once

#include <concepts>
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace davit {

namespace detail {

inline void append(std::string& out, std::string_view part) {
  out += part;
}

template <std::integral Integer>
  requires(!std::same_as<Integer, char> && !std::same_as<Integer, bool>)
void append(std::string& out, Integer part) {
  out += std::to_string(part);
}

template <class Value>
  requires(!std::convertible_to<Value, std::string_view> &&
           requires(const Value& value) { value.to_string(); })
void append(std::string& out, const Value& part) {
  out += part.to_string();
}

}  // namespace detail

/// Concatenates strings, integers, and values that have a `to_string`, such as a `Quantity`.
template <class... Parts>
std::string concat(const Parts&... parts) {
  std::string out;
  (detail::append(out, parts), ...);
  return out;
}

/// Joins the strings of a range, with `separator` between them.
template <class Range>
std::string join(const Range& parts, std::string_view separator) {
  std::string out;
  std::string_view before;
  for (const auto& part : parts) {
    out.append(before).append(part);
    before = separator;
  }
  return out;
}

/// Returns the pieces between separators, including empty ones. An empty string has no pieces.
std::vector<std::string_view> split(std::string_view text, char separator);

/// Returns `text` without ASCII white space at its ends.
std::string_view trim(std::string_view text);

/// Returns `text` with its ASCII letters in lower case.
std::string lower_case(std::string_view text);

/// Returns `text` as a JSON string, which also makes it safe to show inside a message.
std::string quote(std::string_view text);
void append_quoted(std::string& out, std::string_view text);

/// Makes JSON text safe to read as YAML. JSON allows some characters in a string that YAML forbids or treats
/// as line breaks, and this replaces each of them with its Unicode escape.
std::string escape_for_yaml(std::string_view json);

/// Returns the length of the longest prefix that is valid UTF-8.
std::size_t valid_utf8_length(std::string_view text) noexcept;

/// Returns `text` with U+FFFD in place of each byte that is not part of a valid UTF-8 sequence.
std::string valid_utf8(std::string_view text);

/// Returns at most `limit` bytes of `text`, cut between code points.
std::string_view truncate(std::string_view text, std::size_t limit) noexcept;

}  // namespace davit
