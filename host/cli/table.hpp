#pragma once

#include <davit/json.hpp>

#include <string>
#include <string_view>
#include <vector>

namespace davit::cli {

using Table = std::vector<std::vector<std::string>>;

/// Returns the rows as lines of aligned columns, each starting with `indent`.
std::string render_table(const Table& rows, std::string_view indent = {});

/// Formats a value for a terminal. Control characters are replaced, since error messages can contain users'
/// input.
std::string cell_text(const Json& value);

struct TableColumn {
  std::string title;
  std::string_view field;
};

/// Returns an empty line and a table with a row for each of `entries`, or nothing if there are none. Empty
/// columns are left out.
std::string render_entries(const Json& entries, std::vector<TableColumn> columns);

}  // namespace davit::cli
