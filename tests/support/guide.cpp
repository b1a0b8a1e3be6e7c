#include "support/guide.hpp"

#include "os/file.hpp"
#include "support/paths.hpp"

#include <davit/error.hpp>
#include <davit/text.hpp>

namespace davit::test {

std::string code_in_guide(std::string_view page, std::string_view heading, std::string_view language) {
  const std::string text = os::read_file(source_path(concat("docs/", page)));
  const std::size_t begin = text.find(concat("# ", heading));
  if (begin == std::string::npos) throw Error(Code::Failed, concat(page, " has no heading ", heading));
  const std::string section = text.substr(begin, text.find("\n##", begin) - begin);
  const std::string fence = concat("```", language, "\n");
  std::string code;
  for (std::size_t at = section.find(fence); at != std::string::npos; at = section.find(fence, at)) {
    at += fence.size();
    code += section.substr(at, section.find("```", at) - at);
  }
  return code;
}

}  // namespace davit::test
