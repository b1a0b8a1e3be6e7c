#include "cli/table.hpp"

#include "os/terminal.hpp"

#include <davit/text.hpp>

#include <algorithm>

namespace davit::cli {

std::string render_table(const Table& rows, std::string_view indent) {
  std::vector<std::size_t> widths;
  for (const auto& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (std::size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], row[i].size());
  }

  std::string out;
  for (const auto& row : rows) {
    std::string line(indent);
    for (std::size_t i = 0; i < row.size(); ++i)
      line.append(row[i]).append(widths[i] - row[i].size() + 2, ' ');
    out.append(line, 0, line.find_last_not_of(' ') + 1) += '\n';
  }
  return out;
}

std::string cell_text(const Json& value) {
  std::vector<std::string> items;
  for (const Json& item : value.items()) items.push_back(cell_text(item));
  if (value.is_array() || value.is_null()) return join(items, ", ");
  return os::printable(value.is_string() ? std::string(value.as_string()) : value.dump());
}

std::string render_entries(const Json& entries, std::vector<TableColumn> columns) {
  std::erase_if(columns, [&](const TableColumn& column) {
    return std::ranges::all_of(entries.items(),
                               [&](const Json& entry) { return cell_text(entry[column.field]).empty(); });
  });
  Table rows(entries.size() + 1);
  for (const TableColumn& column : columns) {
    rows.front().push_back(column.title);
    for (std::size_t i = 0; i < entries.size(); ++i)
      rows[i + 1].push_back(cell_text(entries.item(i)[column.field]));
  }
  return entries.empty() ? "" : "\n" + render_table(rows);
}

}  // namespace davit::cli
