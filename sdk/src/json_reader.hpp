// RapidJSON's reader, set up to check a text and point into it without copying any of it.
#pragma once

#include "json_scan.hpp"

#include <rapidjson/reader.h>

#include <cstddef>
#include <string_view>

namespace davit::detail {

/// Parsing "in situ" decodes each string over its own text. This stream drops what is decoded, so a handler
/// is given each string as it was written, escapes included.
class RawStream {
 public:
  static constexpr unsigned flags = rapidjson::kParseInsituFlag | rapidjson::kParseNumbersAsStringsFlag;

  explicit RawStream(std::string_view text) : begin_(text.data()), at_(begin_), end_(begin_ + text.size()) {}

  // NOLINTBEGIN(readability-identifier-naming): RapidJSON names these.
  using Ch = char;
  [[nodiscard]] char Peek() const { return at_ == end_ ? '\0' : *at_; }
  char Take() { return at_ == end_ ? '\0' : *at_++; }
  [[nodiscard]] std::size_t Tell() const { return static_cast<std::size_t>(at_ - begin_); }
  // NOLINTNEXTLINE(cppcoreguidelines-pro-type-const-cast): nothing is written through it.
  [[nodiscard]] char* PutBegin() const { return const_cast<char*>(at_); }
  static void Put(char /*decoded*/) {}
  std::size_t PutEnd(const char* begin) const { return static_cast<std::size_t>(at_ - begin); }
  // NOLINTEND(readability-identifier-naming)

  void skip_plain_characters() { at_ = detail::skip_plain_characters(at_, end_); }

  [[gnu::always_inline]] void skip_white_space() {
    // The API server's JSON has no white space, so the first comparison is usually the only one.
    while (at_ != end_ && *at_ <= ' ' && (*at_ == ' ' || *at_ == '\n' || *at_ == '\r' || *at_ == '\t')) ++at_;
  }

 private:
  const char* begin_;
  const char* at_;
  const char* end_;
};

/// Extends a string that a handler was given to include its surrounding quotes.
inline std::string_view with_quotes(const char* text, std::size_t length) {
  return {text - 1, length + 2};
}

}  // namespace davit::detail

// This specialisation lets RapidJSON keep the stream's position in a register.
template <>
struct rapidjson::StreamTraits<davit::detail::RawStream> {
  static constexpr int copyOptimization = 1;  // NOLINT(readability-identifier-naming)
};

// RapidJSON has these two functions for a stream that can do better than one character at a time.
// NOLINTBEGIN(readability-identifier-naming)

template <>
[[gnu::always_inline]] inline void rapidjson::SkipWhitespace(davit::detail::RawStream& is) {
  is.skip_white_space();
}

template <>
template <>
inline void rapidjson::Reader::ScanCopyUnescapedString(davit::detail::RawStream& is,
                                                       davit::detail::RawStream& /*os*/) {
  is.skip_plain_characters();
}

// NOLINTEND(readability-identifier-naming)
