#pragma once

#include <davit/error.hpp>

#include <optional>
#include <string>
#include <string_view>

namespace davit::config {

/// Returns a `Code::Invalid` error with the message "SOURCE:LINE: cause".
Error invalid(std::string_view source, int line, std::string_view cause);

/// Converts a text file in any Unicode encoding to UTF-8 with no byte order mark. Returns nothing if the
/// bytes are not text.
std::optional<std::string> decode_text(std::string_view bytes);

/// Converts the bytes of a YAML file to UTF-8 that yaml-cpp reads correctly. The file may be in any Unicode
/// encoding, since Windows PowerShell writes UTF-16. Throws `Code::Invalid` for bytes that are not valid in
/// that encoding, and for control characters, some of which yaml-cpp would take for the end of the file.
std::string prepare_yaml_input(std::string_view bytes, std::string_view source);

/// Returns a hint to append to a syntax error on `line`, if that line or the last non-blank one before it has
/// a tab in its indentation or a non-breaking space. Editors show neither, and yaml-cpp's message does not
/// name them.
std::string invisible_cause(std::string_view text, int line);

}  // namespace davit::config
