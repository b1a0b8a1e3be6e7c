#include "os/file.hpp"

#include <davit/descriptor.hpp>
#include <davit/error.hpp>
#include <davit/text.hpp>

#include <fcntl.h>

#include <array>
#include <cerrno>
#include <system_error>

namespace davit::os {

std::string read_file(const std::string& path, std::size_t limit) {
  const auto failure = [&](std::string_view cause) {
    return Error(Code::Failed, concat("cannot read ", path, ": ", cause));
  };
  const Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (!file) throw failure(error_text(errno));

  std::string content;
  std::array<char, 4096> block{};
  while (true) {
    const ssize_t count = ::read(file.get(), block.data(), block.size());
    if (count == 0) return content;
    if (count < 0 && errno != EINTR) throw failure(error_text(errno));
    if (count > 0) content.append(block.data(), static_cast<std::size_t>(count));
    if (content.size() > limit) throw failure(concat("it is longer than ", limit, " bytes"));
  }
}

std::string error_text(int number) {
  return std::generic_category().message(number);
}

}  // namespace davit::os
