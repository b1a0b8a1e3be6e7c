#include "nodeagent/plan/journal.hpp"

#include "nodeagent/base/path.hpp"
#include "nodeagent/base/stored_enum.hpp"

#include <davit/field.hpp>

namespace nodeagent {
namespace {

using davit::Field;

constexpr int format_version = 1;

constexpr std::array<std::string_view, 4> role_names{"declared", "unitFile", "dropIn", "hosts"};
constexpr std::array<std::string_view, 3> job_names{"restartIfRunning", "restart", "stop"};

template <class Value>
Json or_null(const std::optional<Value>& value) {
  return value ? Json(*value) : Json();
}

// The agent deletes paths that it finds in the journal, so a damaged path must be rejected.
std::string checked_path(const std::string& path, const Field& field) {
  if (path == "/" || path != clean(path)) field.refuse("is not a clean absolute path");
  return path;
}

Json to_json(const UnitState& state) {
  Json json{{"known", state.known}, {"enabled", or_null(state.enabled)}, {"running", state.running}};
  if (state.failed) json.set("failed", true);
  return json;
}

UnitState read_unit_state(const Field& field) {
  UnitState state{
      .known = field["known"].flag(), .running = field["running"].flag(), .failed = field["failed"].flag()};
  if (field["enabled"].present()) state.enabled = field["enabled"].flag();
  return state;
}

Json to_json(const SavedFile& file) {
  return {{"mode", or_null(file.mode)}, {"link", file.link}};
}

SavedFile read_saved_file(const Field& field) {
  SavedFile saved{.link = field["link"].text()};
  if (field["mode"].present()) saved.mode = static_cast<unsigned>(field["mode"].natural());
  return saved;
}

Json to_json(const UnitLinks& links) {
  Json json = Json::object();
  for (const auto& [path, target] : links) json.set(path, target);
  return json;
}

UnitLinks read_links(const Field& field) {
  UnitLinks links;
  for (const auto& [path, target] : field.members()) {
    target.require(is_below(path, paths::units), "is not in systemd's directory");
    links[checked_path(path, target)] = target.text();
  }
  return links;
}

Json to_json(const UnitRecord& unit) {
  Json json{{"hasContent", unit.has_content}, {"fingerprint", unit.fingerprint}};
  if (unit.original) json.set("original", to_json(*unit.original));
  if (!unit.original_links.empty()) json.set("originalLinks", to_json(unit.original_links));
  if (unit.was_stopped) json.set("wasStopped", true);
  return json;
}

UnitRecord read_unit_record(const Field& field) {
  UnitRecord unit{.has_content = field["hasContent"].flag(),
                  .fingerprint = field["fingerprint"].text(),
                  .original_links = read_links(field["originalLinks"]),
                  .was_stopped = field["wasStopped"].flag()};
  if (field["original"].present()) unit.original = read_unit_state(field["original"]);
  return unit;
}

Json to_json(const ContainerdHistory& history) {
  Json json{{"hashes", Json::array({history.hashes.begin(), history.hashes.end()})}};
  if (history.original) json.set("original", to_json(*history.original));
  if (history.previous) json.set("previous", to_json(*history.previous));
  return json;
}

ContainerdHistory read_containerd_history(const Field& field) {
  const std::vector<std::string> hashes = field["hashes"].texts();
  ContainerdHistory history{.hashes = {hashes.begin(), hashes.end()}};
  if (field["original"].present()) history.original = read_saved_file(field["original"]);
  if (field["previous"].present()) history.previous = read_saved_file(field["previous"]);
  return history;
}

Json to_json(const AppliedState& applied) {
  Json json{{"containerd", applied.containerd}};
  for (const auto& [path, file] : applied.files) {
    json.edit("files").set(path, {{"role", enum_name(file.role, role_names)},
                                  {"owner", file.owner},
                                  {"fingerprint", file.fingerprint},
                                  {"sha256", file.sha256}});
  }
  for (const auto& [name, unit] : applied.units) json.edit("units").set(name, to_json(unit));
  return json;
}

AppliedState read_applied_state(const Field& field) {
  AppliedState applied{.containerd = field["containerd"].text()};
  for (const auto& [path, file] : field["files"].members()) {
    const FileRole role = read_enum<FileRole>(file["role"], role_names);
    if (role == FileRole::Hosts && parent_of(parent_of(path)) != paths::registries)
      file.refuse("is not in a registry's directory");
    applied.files[checked_path(path, file)] = {role, file["owner"].text(), file["fingerprint"].text(),
                                               file["sha256"].text()};
  }
  for (const auto& [name, unit] : field["units"].members()) applied.units[name] = read_unit_record(unit);
  return applied;
}

Json to_json(const RollbackSnapshot& snapshot) {
  Json json{{"ledger", to_json(snapshot.applied)}};
  for (const auto& [path, file] : snapshot.files) json.edit("files").set(path, to_json(file));
  for (const auto& [name, unit] : snapshot.units) json.edit("units").set(name, to_json(unit));
  if (snapshot.links) json.set("links", to_json(*snapshot.links));
  return json;
}

RollbackSnapshot read_snapshot(const Field& field) {
  RollbackSnapshot snapshot{.applied = read_applied_state(field["ledger"])};
  for (const auto& [path, file] : field["files"].members())
    snapshot.files[checked_path(path, file)] = read_saved_file(file);
  for (const auto& [name, unit] : field["units"].members()) snapshot.units[name] = read_unit_state(unit);
  if (field["links"].present()) snapshot.links = read_links(field["links"]);
  return snapshot;
}

}  // namespace

void Journal::rebase(const Config* last_applied, const std::string& file_sha256) {
  if (base_sha256 == file_sha256) return;
  base_sha256 = file_sha256;
  snapshot.reset();
  failed_revision.reset();
  containerd_history.previous.reset();
  if (!last_applied) return invalidate();

  for (const auto& [path, file] : last_applied->files) {
    if (FileRecord& record = applied.files[path]; record.fingerprint != file.fingerprint)
      record = {file.role, file.owner, file.fingerprint};
  }
  for (const auto& [name, unit] : last_applied->units) {
    applied.units[name].has_content = unit.has_content;
    applied.units[name].fingerprint = unit.fingerprint;
  }
  applied.containerd = last_applied->containerd ? last_applied->containerd->fingerprint : "";
}

void Journal::invalidate() {
  for (auto& [path, record] : applied.files) record.fingerprint.clear();
  for (auto& [name, record] : applied.units) record.fingerprint.clear();
  applied.containerd.clear();
}

void Journal::import_gardener_changes(const Json& changes) {
  const Field top(changes);
  std::map<std::string, UnitJob> imported;
  for (const Field& entry : top["units"]["commands"].items())
    imported[entry["name"].required_text()] =
        entry["command"].text() == "stop" ? UnitJob::Stop : UnitJob::Restart;
  if (top["containerd"]["configFileChanged"].flag()) imported.emplace(containerd_unit, UnitJob::Restart);
  // That file does not say whether systemd was already reloaded, so reload again.
  needs_reload = needs_reload || !imported.empty();
  jobs.merge(imported);
}

std::string write_journal(const Journal& journal) {
  Json json{{"version", format_version},
            {"base", journal.base_sha256},
            {"ledger", to_json(journal.applied)},
            {"owesReload", journal.needs_reload},
            {"unswept", Json::array({journal.temp_directories.begin(), journal.temp_directories.end()})}};
  for (const auto& [name, job] : journal.jobs) json.edit("jobs").set(name, enum_name(job, job_names));
  if (journal.snapshot) json.set("undo", to_json(*journal.snapshot));
  if (const auto& failed_revision = journal.failed_revision) {
    json.set("rejection", {{"sha256", failed_revision->sha256},
                           {"message", failed_revision->message},
                           {"announced", failed_revision->event_recorded}});
  }
  if (const auto& change = journal.link_change)
    json.set("linkChange", {{"unit", change->unit}, {"before", to_json(change->before)}});
  if (journal.containerd_history != ContainerdHistory())
    json.set("containerdHistory", to_json(journal.containerd_history));
  return json.dump() + "\n";
}

Journal read_journal(std::string_view text) {
  const Json json = Json::parse(text);
  const Field top(json);
  if (top["version"].natural() != format_version) top["version"].refuse(concat("must be ", format_version));
  Journal journal{.base_sha256 = top["base"].text(),
                  .applied = read_applied_state(top["ledger"]),
                  .needs_reload = top["owesReload"].flag()};
  for (const auto& [name, job] : top["jobs"].members())
    journal.jobs[name] = read_enum<UnitJob>(job, job_names);
  for (const Field& directory : top["unswept"].items())
    journal.temp_directories.insert(clean(directory.text()));
  if (top["undo"].present()) journal.snapshot = read_snapshot(top["undo"]);
  if (const Field failed_revision = top["rejection"]; failed_revision.present())
    journal.failed_revision = {failed_revision["sha256"].text(), failed_revision["message"].text(),
                               failed_revision["announced"].flag()};
  if (const Field change = top["linkChange"]; change.present())
    journal.link_change = {change["unit"].text(), read_links(change["before"])};
  journal.containerd_history = read_containerd_history(top["containerdHistory"]);
  return journal;
}

}  // namespace nodeagent
