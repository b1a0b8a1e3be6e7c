#pragma once

#include <cstdlib>
#include <string>

namespace davit::os {

/// Returns the value of an environment variable, or an empty string.
inline std::string environment_variable(const std::string& name) {
  const char* const value = std::getenv(name.c_str());
  return value ? value : "";
}

}  // namespace davit::os
