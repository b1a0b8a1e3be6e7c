#pragma once

#include <string>
#include <string_view>

namespace davit::cli {

/// Writes a plugin's project into the new folder `name`, from sdk/template, and returns what to do next.
/// `language` is "cpp" or "c". Throws `Code::Invalid` for a name that is unfit or taken.
std::string write_project(const std::string& name, std::string_view language);

}  // namespace davit::cli
