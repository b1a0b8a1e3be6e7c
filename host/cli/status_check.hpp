// What fails `davit status --check`.
#pragma once

#include <davit/json.hpp>

#include <string>
#include <vector>

namespace davit::cli {

/// Returns a line for each thing that is blocked. `status` is what /status serves. To wait for leadership, or
/// for a Lease that another program holds, is not a problem.
std::vector<std::string> problems_in(const Json& status);

}  // namespace davit::cli
