#include "nodeagent/plan/journal.hpp"

#include "nodeagent/base/path.hpp"

#include <davit/field.hpp>

namespace nodeagent {
namespace {

using davit::Field;

constexpr int format_version = 1;

// In the order of the enumerators.
constexpr std::array<std::string_view, 4> role_names{"declared", "unitFile", "dropIn", "hosts"};
constexpr std::array<std::string_view, 3> job_names{"restartIfRunning", "restart", "stop"};

template <class Enum, class Names>
Enum read_enum(const Field& field, const Names& names) {
  const auto found = std::ranges::find(names, field.text());
  if (found == names.end()) field.refuse("is not known");
  return static_cast<Enum>(found - names.begin());
}

template <class Value>
Json or_null(const std::optional<Value>& value) {
  return value ? Json(*value) : Json();
}

// What is recorded gets deleted, so a damaged path must not pass.
std::string checked_path(const std::string& path, const Field& field) {
  if (path == "/" || path != clean(path)) field.refuse("is no plain path");
  return path;
}

Json to_json(const Ledger& ledger) {
  Json json{{"containerd", ledger.containerd}};
  for (const auto& [path, file] : ledger.files) {
    json.edit("files").set(path, {{"role", role_names.at(static_cast<std::size_t>(file.role))},
                                  {"owner", file.owner},
                                  {"fingerprint", file.fingerprint},
                                  {"sha256", file.sha256}});
  }
  for (const auto& [name, unit] : ledger.units)
    json.edit("units").set(name, {{"hasContent", unit.has_content}, {"fingerprint", unit.fingerprint}});
  return json;
}

Ledger read_ledger(const Field& field) {
  Ledger ledger{.containerd = field["containerd"].text()};
  for (const auto& [path, file] : field["files"].members()) {
    const Role role = read_enum<Role>(file["role"], role_names);
    if (role == Role::Hosts && parent_of(parent_of(path)) != paths::registries)
      file.refuse("is no registry's");
    ledger.files[checked_path(path, file)] = {role, file["owner"].text(), file["fingerprint"].text(),
                                              file["sha256"].text()};
  }
  for (const auto& [name, unit] : field["units"].members())
    ledger.units[name] = {unit["hasContent"].flag(), unit["fingerprint"].text()};
  return ledger;
}

Json to_json(const Undo& undo) {
  Json json{{"ledger", to_json(undo.ledger)}};
  for (const auto& [path, file] : undo.files)
    json.edit("files").set(path, {{"mode", or_null(file.mode)}, {"link", file.link}});
  for (const auto& [name, unit] : undo.units)
    json.edit("units").set(
        name, {{"known", unit.known}, {"enabled", or_null(unit.enabled)}, {"running", unit.running}});
  return json;
}

Undo read_undo(const Field& field) {
  Undo undo{.ledger = read_ledger(field["ledger"])};
  for (const auto& [path, file] : field["files"].members()) {
    SavedFile& saved = undo.files[checked_path(path, file)] = {.link = file["link"].text()};
    if (file["mode"].present()) saved.mode = static_cast<unsigned>(file["mode"].natural());
  }
  for (const auto& [name, unit] : field["units"].members()) {
    UnitState& state = undo.units[name] = {.known = unit["known"].flag(), .running = unit["running"].flag()};
    if (unit["enabled"].present()) state.enabled = unit["enabled"].flag();
  }
  return undo;
}

}  // namespace

void Journal::build_on(const Config* applied, const std::string& file_sha256) {
  if (base == file_sha256) return;
  base = file_sha256;
  undo.reset();
  rejection.reset();
  if (!applied) return distrust();

  for (const auto& [path, file] : applied->files) {
    if (FileRecord& record = ledger.files[path]; record.fingerprint != file.fingerprint)
      record = {file.role, file.owner, file.fingerprint};
  }
  for (const auto& [name, unit] : applied->units) ledger.units[name] = {unit.has_content, unit.fingerprint};
  ledger.containerd = applied->containerd ? applied->containerd->fingerprint : "";
}

void Journal::distrust() {
  for (auto& [path, record] : ledger.files) record.fingerprint.clear();
  for (auto& [name, record] : ledger.units) record.fingerprint.clear();
  ledger.containerd.clear();
}

void Journal::inherit(const Json& changes) {
  const Field top(changes);
  std::map<std::string, Job> owed;
  for (const Field& entry : top["units"]["commands"].items())
    owed[entry["name"].required_text()] = entry["command"].text() == "stop" ? Job::Stop : Job::Restart;
  if (top["containerd"]["configFileChanged"].flag()) owed.emplace(containerd_unit, Job::Restart);
  // It does not say whether it got as far as the reload.
  owes_reload = owes_reload || !owed.empty();
  jobs.merge(owed);
}

std::string write_journal(const Journal& journal) {
  Json json{{"version", format_version},
            {"base", journal.base},
            {"ledger", to_json(journal.ledger)},
            {"owesReload", journal.owes_reload},
            {"unswept", Json::array({journal.unswept.begin(), journal.unswept.end()})}};
  for (const auto& [name, job] : journal.jobs)
    json.edit("jobs").set(name, job_names.at(static_cast<std::size_t>(job)));
  if (journal.undo) json.set("undo", to_json(*journal.undo));
  if (const auto& rejection = journal.rejection) {
    json.set("rejection", {{"sha256", rejection->sha256},
                           {"message", rejection->message},
                           {"announced", rejection->announced}});
  }
  return json.dump() + "\n";
}

Journal read_journal(std::string_view text) {
  const Json json = Json::parse(text);
  const Field top(json);
  if (top["version"].natural() != format_version) top["version"].refuse(concat("must be ", format_version));
  Journal journal{.base = top["base"].text(),
                  .ledger = read_ledger(top["ledger"]),
                  .owes_reload = top["owesReload"].flag()};
  for (const auto& [name, job] : top["jobs"].members()) journal.jobs[name] = read_enum<Job>(job, job_names);
  for (const Field& folder : top["unswept"].items()) journal.unswept.insert(clean(folder.text()));
  if (top["undo"].present()) journal.undo = read_undo(top["undo"]);
  if (const Field rejection = top["rejection"]; rejection.present())
    journal.rejection = {rejection["sha256"].text(), rejection["message"].text(),
                         rejection["announced"].flag()};
  return journal;
}

}  // namespace nodeagent
