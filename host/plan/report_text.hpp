#pragma once

#include "plan/report.hpp"

#include <string>

namespace davit::plan {

/// Returns a report as people read it: a diff for each object, and then a summary. With `coloured` it has
/// ANSI escape codes.
std::string render_text(const Report& report, bool coloured);

}  // namespace davit::plan
