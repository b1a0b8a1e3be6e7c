#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace davit::net {

/// Names and values in their order on the wire. A name may repeat.
using Fields = std::vector<std::pair<std::string, std::string>>;

struct Response {
  int status = 0;
  Fields headers;
  std::string body;
};

/// The value of the first header of that name, in any case, or nothing.
std::string_view find_header(const Fields& headers, std::string_view name) noexcept;

/// Whether two header names are the same but for case.
bool same_header(std::string_view a, std::string_view b) noexcept;

/// Whether `text` can be a method or the name of a header.
bool is_token(std::string_view text) noexcept;

/// Throws `Code::Invalid` unless the header can be sent as it is. The message never quotes the value.
void check_header(std::string_view name, std::string_view value);

/// Checks each header and appends its line.
void append_headers(std::string& out, const Fields& headers);

/// The standard words for an HTTP status code, such as "Bad Gateway", or nothing.
std::string_view status_text(int status) noexcept;

}  // namespace davit::net
