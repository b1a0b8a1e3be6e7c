#pragma once

#include <string>
#include <string_view>

namespace davit::net {

std::string encode_base64(std::string_view bytes);

/// Reads standard, padded base64, skipping CR and LF. Throws `Code::Invalid`, without quoting the text.
std::string decode_base64(std::string_view text);

/// The value of an Authorization or Proxy-Authorization header for a name and a password.
std::string basic_authorization(std::string_view user, std::string_view password);

}  // namespace davit::net
