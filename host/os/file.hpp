#pragma once

#include <cstddef>
#include <string>

namespace davit::os {

/// The whole file. Throws `Error` naming the path if it cannot be read or is longer than `limit`.
std::string read_file(const std::string& path, std::size_t limit = std::size_t{16} << 20U);

/// The system's words for an `errno` value.
std::string error_text(int number);

}  // namespace davit::os
