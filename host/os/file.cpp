#include "os/file.hpp"

#include <davit/descriptor.hpp>
#include <davit/error.hpp>
#include <davit/text.hpp>

#include <fcntl.h>

#include <array>
#include <cerrno>
#include <fstream>
#include <system_error>

namespace davit::os {
namespace {

Error read_failure(std::string_view name, std::string_view cause) {
  return {Code::Failed, concat("cannot read ", name, ": ", cause)};
}

}  // namespace

std::string read_file(const std::string& path, std::size_t limit) {
  const Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (!file) throw read_failure(path, error_text(errno));
  return read_all(file.get(), path, limit);
}

std::string read_all(int descriptor, std::string_view name, std::size_t limit) {
  std::string content;
  std::array<char, 4096> block{};
  while (true) {
    const ssize_t count = ::read(descriptor, block.data(), block.size());
    if (count == 0) return content;
    if (count < 0 && errno != EINTR) throw read_failure(name, error_text(errno));
    if (count > 0) content.append(block.data(), static_cast<std::size_t>(count));
    if (content.size() > limit) throw read_failure(name, concat("it is longer than ", limit, " bytes"));
  }
}

void write_file(const std::string& path, std::string_view content) {
  std::ofstream stream(path, std::ios::binary);
  stream << content;
  stream.close();
  if (!stream) throw Error(Code::Failed, concat("cannot write ", path, ": ", error_text(errno)));
}

std::string error_text(int number) {
  return std::generic_category().message(number);
}

}  // namespace davit::os
