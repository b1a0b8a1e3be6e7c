#pragma once

#include <cstddef>
#include <string>

namespace davit::os {

/// Returns the whole file. Throws an `Error` that names the path if the file cannot be read or is longer than
/// `limit` bytes.
std::string read_file(const std::string& path, std::size_t limit = std::size_t{16} << 20U);

/// Returns the system's message for an `errno` value.
std::string error_text(int number);

}  // namespace davit::os
