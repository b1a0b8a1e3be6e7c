#include "cli/why_text.hpp"

#include "cli/table.hpp"

#include <davit/text.hpp>
#include <davit/time.hpp>

#include <algorithm>
#include <set>

namespace davit::cli {
namespace {

std::string fields_text(const Json& write) {
  const auto unlisted = write["fieldCount"].as_int() - std::ssize(write["fields"].items());
  if (write["fields"].empty()) return "nothing";
  return concat(cell_text(write["fields"]), unlisted > 0 ? concat(" and ", unlisted, " more") : "");
}

std::string render_reconcile(const Json& record) {
  const auto with = [](std::string_view before, const Json& value) {
    return value.is_null() ? "" : concat(before, cell_text(value));
  };
  Table lines{{"cause:", concat(cell_text(record["cause"]), with(" ", record["causeObject"]))}};
  for (const Json& write : record["writes"].items()) {
    lines.push_back({"wrote:", concat(cell_text(write["verb"]), " ", cell_text(write["object"]),
                                      with(" ", write["subresource"]), with(": ", write["error"]))});
    if (write.contains("fields")) lines.push_back({"", concat("  changed: ", fields_text(write))});
    for (const Json& warning : write["warnings"].items())
      lines.push_back({"", concat("  dropped: ", cell_text(warning))});
  }
  if (const auto more = record["writeCount"].as_int() - std::ssize(record["writes"].items()); more > 0) {
    lines.push_back({"wrote:", concat(more, " more")});
  }
  lines.push_back({"result:", concat(cell_text(record["result"]), with(": ", record["error"]))});
  return concat("\n", cell_text(record["ended"]), "  ", cell_text(record["controller"]), "  ",
                cell_text(record["key"]), with("#", record["part"]), "  took ",
                format_duration(std::chrono::microseconds(record["microseconds"].as_int())), "\n",
                render_table(lines, "  "));
}

bool is_waiting(const Json& next_run) {
  return next_run["when"].as_string().starts_with("waits for ");
}

const Json& entry_with(const Json& entries, std::string_view field, const Json& value) {
  static const Json none;
  const auto found =
      std::ranges::find_if(entries.items(), [&](const Json& entry) { return entry[field] == value; });
  return found != entries.items().end() ? *found : none;
}

// Returns an empty string unless the controller waits because another replica or program does its work.
std::string advice_for(const Json& next_run, const Json& status) {
  const Json& plugin = entry_with(status["controllers"], "name", next_run["controller"])["plugin"];
  if (const Json& lease = entry_with(status["leases"], "plugin", plugin); !lease.is_null()) {
    if (lease["held"].as_bool()) return {};
    const std::string holder = cell_text(lease["holder"]);
    return concat("The plugin ", cell_text(plugin), " runs only where the Lease ",
                  cell_text(lease["namespace"]), "/", cell_text(lease["name"]), " is held. ",
                  holder.empty() ? "Nobody holds it." : concat("Ask its holder, ", holder, "."));
  }
  if (status["leadership"] != "standby") return {};
  return concat("This replica is a standby. Ask the leader",
                status.contains("leader") ? concat(", ", cell_text(status["leader"])) : "", ".");
}

}  // namespace

std::string render_why(const Json& answer) {
  std::string text = cell_text(answer["object"]) + "\n";
  if (answer["reconciles"].empty()) text += "\nThis replica remembers no reconcile of it.\n";
  for (const Json& record : answer["reconciles"].items()) text += render_reconcile(record);
  return text + render_entries(answer["next"],
                               {{"CONTROLLER", "controller"}, {"PART", "part"}, {"NEXT RECONCILE", "when"}});
}

bool has_waiting_controller(const Json& answer) {
  return std::ranges::any_of(answer["next"].items(), is_waiting);
}

std::string render_whom_to_ask(const Json& answer, const Json& status) {
  std::set<std::string> lines;
  for (const Json& next_run : answer["next"].items()) {
    if (is_waiting(next_run)) lines.insert(advice_for(next_run, status));
  }
  lines.erase("");
  return lines.empty() ? "" : concat("\n", join(lines, "\n"), "\n");
}

}  // namespace davit::cli
