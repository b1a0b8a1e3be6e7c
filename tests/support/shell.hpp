#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace davit::test {

/// Runs a bash script with `arguments` as $1 and so on, and returns its output. Throws if a command fails.
std::string shell(const std::string& script, const std::vector<std::string>& arguments = {});

/// Put this before a script that builds a CMake project under $1. It has the build use ccache, with paths
/// relative to $1, so that the SDK is not compiled again for every temporary directory.
inline constexpr std::string_view use_ccache =
    R"(export CMAKE_CXX_COMPILER_LAUNCHER=ccache CCACHE_BASEDIR="$1" CCACHE_NOHASHDIR=1; )";

}  // namespace davit::test
