#pragma once

#include <davit/json.hpp>

#include <string_view>

namespace sandbox {

/// Turns a Sandbox of either version into the other. Throws `davit::Error` for any other version.
void convert_sandbox(davit::Json& sandbox, std::string_view api_version);

}  // namespace sandbox
