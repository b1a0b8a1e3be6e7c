#pragma once

#include <string>
#include <vector>

namespace davit::test {

/// Runs a bash script with `arguments` as $1 and so on, and returns its output. Throws if a command fails.
std::string shell(const std::string& script, const std::vector<std::string>& arguments = {});

}  // namespace davit::test
