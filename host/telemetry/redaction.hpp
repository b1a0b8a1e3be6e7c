#pragma once

#include <string>
#include <string_view>

/// Keeps the values of secret settings out of text that people read, even if a plugin puts them there. All
/// functions are thread-safe.
namespace davit::telemetry {

/// Makes `redacted` hide `value`. The last few values of each setting stay hidden, since an old instance of a
/// plugin may still use one.
void hide_secret(const std::string& setting, std::string_view value);

/// Returns `text` with "(hidden)" in place of each line of a secret, as it is or as JSON escapes it. A line
/// of under 6 bytes is left alone, because it would match other text.
std::string redacted(std::string_view text);

}  // namespace davit::telemetry
