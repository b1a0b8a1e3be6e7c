#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace davit::cli {

using Table = std::vector<std::vector<std::string>>;

/// Returns the rows as lines of aligned columns, each starting with `indent`.
std::string render_table(const Table& rows, std::string_view indent = {});

}  // namespace davit::cli
