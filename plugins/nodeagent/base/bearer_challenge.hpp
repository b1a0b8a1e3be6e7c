#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>

namespace nodeagent {

/// The parameters of a WWW-Authenticate header's Bearer challenge, with their names in lower case.
std::optional<std::map<std::string, std::string>> parse_bearer_challenge(std::string_view header);

}  // namespace nodeagent
