#include "cli/admin_client.hpp"

#include "cli/table.hpp"
#include "config/config.hpp"
#include "net/client.hpp"

#include <davit/error.hpp>
#include <davit/text.hpp>
#include <davit/time.hpp>

#include <algorithm>
#include <cctype>
#include <initializer_list>

namespace davit::cli {
namespace {

net::Url url_of(const AdminClientOptions& options) {
  config::Listen at = config::parse_listen(
      options.address.empty()
          ? config::host_schema()["properties"]["admin"]["properties"]["listen"]["default"].as_string()
          : options.address);
  if (options.address.empty() && !options.config_file.empty())
    at = config::load_without_plugins(options.config_file).admin;
  if (at.host.empty() || at.host == "0.0.0.0" || at.host == "::")
    at.host = at.host == "::" ? "::1" : "127.0.0.1";
  return net::parse_url("http://" + net::join_host_port(at.host, concat(at.port)));
}

Json fetch(const AdminClientOptions& options, const std::string& target) {
  const net::Url url = url_of(options);
  try {
    const net::Response reply =
        net::Client(url).send({.target = target}, os::CancelScope().within(std::chrono::seconds(30)));
    if (reply.status != 200) throw Error(Code::Failed, std::string(truncate(trim(reply.body), 2000)));
    return Json::parse(reply.body);
  } catch (const Error& error) {
    throw Error(Code::Failed, concat("asking the host at ", url.authority(), ": ", error.what()));
  }
}

// Formats a table cell. Control characters are replaced, since error messages can contain users' input.
std::string cell(const Json& value) {
  std::vector<std::string> items;
  for (const Json& item : value.items()) items.push_back(cell(item));
  if (value.is_array() || value.is_null()) return join(items, ", ");
  std::string text(value.is_string() ? value.as_string() : value.dump());
  std::ranges::replace_if(text, [](unsigned char byte) { return std::iscntrl(byte) != 0; }, ' ');
  return text;
}

struct Column {
  std::string title;
  std::string_view field;
};

// Renders a table. Empty columns are left out, and a table with no rows is not printed.
std::string table(const Json& entries, std::vector<Column> columns) {
  std::erase_if(columns, [&](const Column& column) {
    return std::ranges::all_of(entries.items(),
                               [&](const Json& entry) { return cell(entry[column.field]).empty(); });
  });
  Table rows(entries.size() + 1);
  for (const Column& column : columns) {
    rows.front().push_back(column.title);
    for (std::size_t i = 0; i < entries.size(); ++i)
      rows[i + 1].push_back(cell(entries.item(i)[column.field]));
  }
  return entries.empty() ? "" : "\n" + render_table(rows);
}

std::string render_loops(const Json& controllers) {
  Json loops = Json::array();
  for (const Json& controller : controllers.items()) {
    for (const Json& loop : controller["loops"].items())
      loops.push(Json(loop).set("controller", controller["name"]));
  }
  return table(
      loops,
      {{"LOOPING KEY", "key"}, {"CONTROLLER", "controller"}, {"WRITES", "object"}, {"FIELDS", "fields"}});
}

std::string render_crd_problems(Json crds) {
  std::erase_if(crds.edit_items(), [](const Json& crd) { return !crd.contains("problem"); });
  return table(crds, {{"CRD", "name"}, {"PLUGIN", "plugin"}, {"PROBLEM", "problem"}});
}

std::string render_status(const Json& status) {
  const Json& config = status["config"];
  Table head{{"Host:", concat(cell(status["name"]), ", davit ", cell(status["version"]))},
             {"Leadership:", cell(status["leadership"])},
             {"Config:", concat("loaded at ", cell(config["loaded"]))}};
  if (!config["ok"].as_bool()) head.push_back({"Reload failed:", cell(config["error"])});
  if (!config["needsRestart"].empty()) head.push_back({"Needs a restart:", cell(config["needsRestart"])});
  return concat(render_table(head),
                table(status["plugins"], {{"PLUGIN", "name"},
                                          {"VERSION", "version"},
                                          {"STATE", "state"},
                                          {"CPU (S)", "cpuSeconds"},
                                          {"API CALLS", "apiCalls"},
                                          {"CRASHES", "crashes"}}),
                table(status["controllers"], {{"CONTROLLER", "name"},
                                              {"PLUGIN", "plugin"},
                                              {"QUEUED", "depth"},
                                              {"ACTIVE", "active"},
                                              {"RATE (/S)", "rate"},
                                              {"RECONCILES", "reconciles"},
                                              {"ERRORS", "errors"},
                                              {"WAITS FOR", "waitsFor"},
                                              {"OVERDUE", "overdue"},
                                              {"QUARANTINED", "heldBack"}}),
                render_loops(status["controllers"]), render_crd_problems(status["crds"]),
                table(status["caches"], {{"CACHE", "watch"},
                                         {"OBJECTS", "objects"},
                                         {"BYTES", "bytes"},
                                         {"USERS", "users"},
                                         {"PROBLEM", "problem"}}),
                table(status["webhooks"], {{"WEBHOOK", "name"},
                                           {"PLUGIN", "plugin"},
                                           {"TYPE", "type"},
                                           {"PATH", "path"},
                                           {"ON FAILURE", "failurePolicy"}}));
}

std::string render_reconcile(const Json& record) {
  const auto with = [](std::string_view before, const Json& value) {
    return value.is_null() ? "" : concat(before, cell(value));
  };
  Table lines{{"cause:", concat(cell(record["cause"]), with(" ", record["causeObject"]))}};
  for (const Json& write : record["writes"].items()) {
    lines.push_back({"wrote:", concat(cell(write["verb"]), " ", cell(write["object"]),
                                      with(" ", write["subresource"]), with(": ", write["error"]))});
  }
  if (const auto more = record["writeCount"].as_int() - std::ssize(record["writes"].items()); more > 0) {
    lines.push_back({"wrote:", concat(more, " more")});
  }
  lines.push_back({"result:", concat(cell(record["result"]), with(": ", record["error"]))});
  return concat("\n", cell(record["ended"]), "  ", cell(record["controller"]), "  ", cell(record["key"]),
                with("#", record["part"]), "  took ",
                format_duration(std::chrono::microseconds(record["microseconds"].as_int())), "\n",
                render_table(lines, "  "));
}

std::string render_why(const Json& answer) {
  std::string text = cell(answer["object"]) + "\n";
  if (answer["reconciles"].empty()) text += "\nThis replica remembers no reconcile of it.\n";
  for (const Json& record : answer["reconciles"].items()) text += render_reconcile(record);
  return text +
         table(answer["next"], {{"CONTROLLER", "controller"}, {"PART", "part"}, {"NEXT RECONCILE", "when"}});
}

}  // namespace

std::string status_command(const AdminClientOptions& options) {
  const Json status = fetch(options, "/status");
  return options.output.empty() ? render_status(status) : status.dump() + "\n";
}

std::string why_command(const AdminClientOptions& options, const std::string& object, const std::string& ns) {
  const std::vector<std::string_view> parts = split(object, '/');
  if (parts.size() != 2 || parts[0].empty() || parts[1].empty()) {
    throw Error(Code::Invalid, concat("expected KIND/NAME, found ", quote(object)));
  }
  std::string target = "/why";
  net::append_query(target,
                    {{"kind", std::string(parts[0])}, {"namespace", ns}, {"name", std::string(parts[1])}});
  const Json answer = fetch(options, target);
  return options.output.empty() ? render_why(answer) : answer.dump() + "\n";
}

}  // namespace davit::cli
