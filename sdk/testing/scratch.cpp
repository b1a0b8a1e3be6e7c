#include <davit/testing/scratch.hpp>

#include <davit/text.hpp>

#include <cerrno>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <system_error>

namespace davit::test {

Scratch::Scratch() : Scratch(std::filesystem::temp_directory_path()) {}

Scratch::Scratch(const std::string& parent)
    : path_(std::filesystem::canonical(parent) / "davit-test.XXXXXX") {
  if (!::mkdtemp(path_.data())) throw std::system_error(errno, std::generic_category(), path_);
}

Scratch::~Scratch() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

std::string Scratch::path(std::string_view name) const {
  return concat(path_, "/", name);
}

std::string Scratch::write(std::string_view name, std::string_view content) const {
  const std::filesystem::path file = path(name);
  const std::string partial = path(name) + ".partial";
  std::filesystem::create_directories(file.parent_path());
  std::ofstream stream(partial, std::ios::binary);
  stream.exceptions(std::ios::failbit | std::ios::badbit);
  stream << content;
  stream.close();
  std::filesystem::rename(partial, file);
  return file;
}

}  // namespace davit::test
