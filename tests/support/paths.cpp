#include "support/paths.hpp"

#include <davit/text.hpp>

namespace davit::test {

std::string source_path(std::string_view name) {
  return concat(DAVIT_SOURCE_DIR, "/", name);
}

std::string build_path(std::string_view name) {
  return concat(DAVIT_BUILD_DIR, "/", name);
}

}  // namespace davit::test
