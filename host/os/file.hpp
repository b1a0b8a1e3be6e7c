#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace davit::os {

/// Returns the whole file. Throws an `Error` that names the path if the file cannot be read or is longer than
/// `limit` bytes.
std::string read_file(const std::string& path, std::size_t limit = std::size_t{16} << 20U);

/// Does the same for an open descriptor, which an error calls `name`.
std::string read_all(int descriptor, std::string_view name, std::size_t limit);

/// Creates or overwrites a file, which is not atomic. Throws an `Error` that names the path if that fails.
void write_file(const std::string& path, std::string_view content);

/// Returns the system's message for an `errno` value.
std::string error_text(int number);

}  // namespace davit::os
