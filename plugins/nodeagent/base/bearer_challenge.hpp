#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>

namespace nodeagent {

/// Returns the parameters of the Bearer challenge in a WWW-Authenticate header, with their names in lower
/// case. Returns nothing if the header has another scheme.
std::optional<std::map<std::string, std::string>> parse_bearer_challenge(std::string_view header);

}  // namespace nodeagent
