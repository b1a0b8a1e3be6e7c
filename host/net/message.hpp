#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace davit::net {

/// Header or query names and values, in the order in which they are sent. A name may repeat.
using Fields = std::vector<std::pair<std::string, std::string>>;

struct Response {
  int status = 0;
  Fields headers;
  std::string body;
};

/// Returns the value of the first header of that name, ignoring case, or an empty string.
std::string_view find_header(const Fields& headers, std::string_view name) noexcept;

/// Returns whether two header names are equal, ignoring case.
bool same_header(std::string_view a, std::string_view b) noexcept;

/// Returns whether `text` is valid as a method or a header name.
bool is_token(std::string_view text) noexcept;

/// Throws `Code::Invalid` unless the header is valid. The message never quotes the value.
void check_header(std::string_view name, std::string_view value);

/// Validates each header and appends its line to `out`.
void append_headers(std::string& out, const Fields& headers);

/// Returns the standard reason phrase of an HTTP status code, such as "Bad Gateway", or an empty string.
std::string_view status_text(int status) noexcept;

}  // namespace davit::net
