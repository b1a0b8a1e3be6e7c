#pragma once

#include <string>

namespace davit::cli {

/// Implements `davit check`, and returns what it prints. Throws `Code::Invalid` for a mistake in the config
/// or in a plugin's CRD.
std::string check_config(const std::string& file);

}  // namespace davit::cli
