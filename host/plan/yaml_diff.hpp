#pragma once

#include <davit/json.hpp>

#include <string>
#include <vector>

namespace davit::plan {

struct DiffLine {
  /// This is '+' for a line that is added, '-' for one that is removed, and a space for one that says where
  /// the others are.
  char sign = ' ';
  std::string text;
};

/// Returns the differences between two JSON objects as lines of YAML. Fields that are equal are left out.
/// `before` may be null.
std::vector<DiffLine> diff_as_yaml(const Json& before, const Json& after);

}  // namespace davit::plan
