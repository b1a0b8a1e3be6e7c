#pragma once

#include <string>
#include <string_view>

namespace davit::cli {

/// Writes a plugin project from sdk/template into the new directory `name`, and returns the next steps to
/// print. `language` is "cpp" or "c". Throws `Code::Invalid` for a name that is invalid or taken.
std::string write_project(const std::string& name, std::string_view language);

}  // namespace davit::cli
