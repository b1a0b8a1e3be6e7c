#pragma once

#include <string>
#include <string_view>

namespace davit {

std::string encode_base64(std::string_view bytes);

/// Decodes standard, padded base64, and skips CR and LF. Throws `Code::Invalid` without quoting the input.
std::string decode_base64(std::string_view text);

}  // namespace davit
