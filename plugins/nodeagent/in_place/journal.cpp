#include "nodeagent/in_place/journal.hpp"

#include "nodeagent/base/stored_enum.hpp"

namespace nodeagent {
namespace {

constexpr int format_version = 1;

constexpr std::array<std::string_view, 6> task_names{"applyConfig", "resetCPUManager",  "checkKubelet",
                                                     "syncTokens",  "renewCertificate", "bootstrapKubelet"};
constexpr std::array<std::string_view, 4> os_phase_names{"pending", "running", "awaitingReboot", "failed"};
constexpr std::array<std::string_view, 5> bootstrap_phase_names{"none", "begin", "check", "finish", "undo"};

}  // namespace

std::string write_in_place_journal(const InPlaceJournal& journal) {
  Json json{{"version", format_version},
            {"revision", journal.revision},
            {"kubeletBootstrap", enum_name(journal.bootstrap, bootstrap_phase_names)}};
  for (const Task task : journal.tasks) json.edit("tasks").push(enum_name(task, task_names));
  if (const auto& os = journal.os) {
    json.set("os", {{"version", os->version},
                    {"phase", enum_name(os->phase, os_phase_names)},
                    {"bootID", os->boot_id},
                    {"bootedVersion", os->booted_version},
                    {"failure", os->failure}});
  }
  if (journal.pods) json.set("pods", Json::array({journal.pods->begin(), journal.pods->end()}));
  return json.dump() + "\n";
}

InPlaceJournal read_in_place_journal(std::string_view text) {
  const Json json = Json::parse(text);
  const davit::Field top(json);
  top["version"].require(top["version"].natural() == format_version, concat("must be ", format_version));
  InPlaceJournal journal{
      .revision = top["revision"].text(),
      .bootstrap = read_enum<BootstrapPhase>(top["kubeletBootstrap"], bootstrap_phase_names)};
  for (const davit::Field& task : top["tasks"].items())
    journal.tasks.insert(read_enum<Task>(task, task_names));
  if (const davit::Field os = top["os"]; os.present()) {
    journal.os = {os["version"].text(), read_enum<OsUpdate::Phase>(os["phase"], os_phase_names),
                  os["bootID"].text(), os["bootedVersion"].text(), os["failure"].text()};
  }
  if (top["pods"].present()) {
    const std::vector<std::string> uids = top["pods"].texts();
    journal.pods.emplace(uids.begin(), uids.end());
  }
  return journal;
}

}  // namespace nodeagent
