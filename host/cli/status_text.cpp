#include "cli/status_text.hpp"

#include "cli/table.hpp"

#include <davit/text.hpp>
#include <davit/time.hpp>

#include <cstdint>
#include <utility>

namespace davit::cli {
namespace {

/// The objects that have one sort of problem. The host lists only some of them, and counts all.
struct ProblemRows {
  Json entries = Json::array();
  std::int64_t unlisted = 0;

  void add(const Json& listed, const Json& count, const Json& controller = {}) {
    for (Json entry : listed.items()) {
      const std::string_view kind = entry["kind"].as_string();
      entry.set("title", concat(kind, kind.empty() ? "" : " ", entry["key"].as_string()));
      if (entry.contains("seconds"))
        entry.set("for", format_duration(std::chrono::seconds(entry["seconds"].as_int())));
      entries.push(std::move(entry.set("controller", controller)));
    }
    if (count.is_int()) unlisted += count.as_int() - std::ssize(listed.items());
  }

  [[nodiscard]] std::string render(std::vector<TableColumn> columns) const {
    return render_entries(entries, std::move(columns)) +
           (unlisted > 0 ? concat("and ", unlisted, " more\n") : "");
  }
};

std::string render_failing(const Json& controllers) {
  ProblemRows rows;
  for (const Json& controller : controllers.items())
    rows.add(controller["failing"], controller["failingCount"], controller["name"]);
  return rows.render({{"FAILING OBJECT", "title"},
                      {"CONTROLLER", "controller"},
                      {"FOR", "for"},
                      {"FAILURES", "failures"},
                      {"ERROR", "error"}});
}

std::string render_loops(const Json& controllers) {
  ProblemRows rows;
  for (const Json& controller : controllers.items())
    rows.add(controller["loops"], controller["loopCount"], controller["name"]);
  return rows.render({{"LOOPING KEY", "key"},
                      {"CONTROLLER", "controller"},
                      {"WRITES", "object"},
                      {"FOR", "for"},
                      {"FIELDS", "fields"}});
}

std::string render_deleting(const Json& status) {
  ProblemRows rows;
  rows.add(status["deleting"], status["deletingCount"]);
  return rows.render(
      {{"STUCK IN DELETION", "title"}, {"PLUGIN", "plugin"}, {"FOR", "for"}, {"FINALIZERS", "finalizers"}});
}

std::string render_leases(Json leases) {
  for (Json& lease : leases.edit_items()) {
    lease.set("title", concat(lease["namespace"].as_string(), "/", lease["name"].as_string()));
    lease.set("held", lease["held"].as_bool() ? "yes" : "no");
  }
  return render_entries(leases, {{"LEASE", "title"},
                                 {"PLUGIN", "plugin"},
                                 {"HELD HERE", "held"},
                                 {"HOLDER", "holder"},
                                 {"PROBLEM", "problem"}});
}

std::string render_crd_problems(Json crds) {
  std::erase_if(crds.edit_items(), [](const Json& crd) { return !crd.contains("problem"); });
  return render_entries(crds, {{"CRD", "name"}, {"PLUGIN", "plugin"}, {"PROBLEM", "problem"}});
}

// A controller that has started can be blocked too, as in one namespace of several.
Json with_blockers(Json controllers) {
  for (Json& controller : controllers.edit_items()) {
    if (!controller.contains("waitsFor")) controller.set("waitsFor", controller["blockedBy"]);
  }
  return controllers;
}

std::string leadership_text(const Json& status) {
  std::string state = cell_text(status["leadership"]);
  if (!status.contains("leader")) return state;
  return concat(state, state == "leader" ? ", as " : "; the leader is ", cell_text(status["leader"]));
}

}  // namespace

std::string render_status(const Json& status) {
  const Json& config = status["config"];
  Table head{{"Host:", concat(cell_text(status["name"]), ", davit ", cell_text(status["version"]))},
             {"Leadership:", leadership_text(status)},
             {"Config:", concat("loaded at ", cell_text(config["loaded"]))}};
  if (!config["ok"].as_bool()) head.push_back({"Reload failed:", cell_text(config["error"])});
  if (!config["needsRestart"].empty())
    head.push_back({"Needs a restart:", cell_text(config["needsRestart"])});
  return concat(render_table(head),
                render_entries(status["plugins"], {{"PLUGIN", "name"},
                                                   {"VERSION", "version"},
                                                   {"STATE", "state"},
                                                   {"CPU (S)", "cpuSeconds"},
                                                   {"API CALLS", "apiCalls"},
                                                   {"CRASHES", "crashes"}}),
                render_entries(with_blockers(status["controllers"]), {{"CONTROLLER", "name"},
                                                                      {"PLUGIN", "plugin"},
                                                                      {"QUEUED", "depth"},
                                                                      {"ACTIVE", "active"},
                                                                      {"RATE (/S)", "rate"},
                                                                      {"RECONCILES", "reconciles"},
                                                                      {"ERRORS", "errors"},
                                                                      {"WAITS FOR", "waitsFor"},
                                                                      {"OVERDUE", "overdue"},
                                                                      {"QUARANTINED", "heldBack"}}),
                render_leases(status["leases"]), render_failing(status["controllers"]),
                render_loops(status["controllers"]), render_deleting(status),
                render_crd_problems(status["crds"]),
                render_entries(status["caches"], {{"CACHE", "watch"},
                                                  {"OBJECTS", "objects"},
                                                  {"BYTES", "bytes"},
                                                  {"USERS", "users"},
                                                  {"PROBLEM", "problem"}}),
                render_entries(status["webhooks"], {{"WEBHOOK", "name"},
                                                    {"PLUGIN", "plugin"},
                                                    {"TYPE", "type"},
                                                    {"PATH", "path"},
                                                    {"ON FAILURE", "failurePolicy"}}),
                render_entries(status["listeners"], {{"LISTENER", "name"},
                                                     {"PLUGIN", "plugin"},
                                                     {"PORT", "port"},
                                                     {"CONNECTIONS", "connections"},
                                                     {"HELD", "held"}}));
}

}  // namespace davit::cli
