#pragma once

#include <string>
#include <string_view>

namespace davit {

std::string encode_base64(std::string_view bytes);

/// Reads standard, padded base64, skipping CR and LF. Throws `Code::Invalid`, without quoting the text.
std::string decode_base64(std::string_view text);

}  // namespace davit
