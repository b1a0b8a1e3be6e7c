#pragma once

#include <string>
#include <string_view>

namespace davit::test {

/// Returns a path in the source tree, such as "examples/sandbox/hello.yaml".
std::string source_path(std::string_view name);

/// Returns a path in the build tree, such as "bin/davit".
std::string build_path(std::string_view name);

}  // namespace davit::test
