#include "support/paths.hpp"

#include <davit/text.hpp>

#include <cstdlib>

namespace davit::test {

std::string source_path(std::string_view name) {
  return concat(DAVIT_SOURCE_DIR, "/", name);
}

std::string build_path(std::string_view name) {
  // DAVIT_BUILD selects another build, such as a sanitized one, for the programs and plugins under test.
  const char* const other = std::getenv("DAVIT_BUILD");
  return concat(other ? other : DAVIT_BUILD_DIR, "/", name);
}

}  // namespace davit::test
