#include "nodeagent/apply/rollback.hpp"

#include "nodeagent/apply/apply.hpp"
#include "nodeagent/base/path.hpp"

namespace nodeagent {
namespace {

std::string copy_of(std::string_view path) {
  return concat(paths::copies, "/", sha256(path));
}

SavedFile save(const Root& root, const std::string& path) {
  const FileState found = root.inspect(path);
  if (found.type == FileState::Type::Link) return {.link = root.read_link(path)};
  if (found.type != FileState::Type::Regular) return {};
  root.copy(path, copy_of(path), 0600);
  return {.mode = found.mode};
}

void restore(const Root& root, const std::string& path, const SavedFile& saved) {
  if (saved.existed()) {
    // The update may have put a folder in the file's place.
    root.remove_folder_if_empty(path);
    return saved.mode ? root.copy(copy_of(path), path, *saved.mode) : root.link(path, saved.link);
  }
  // A folder or a device that was in the update's way is not ours.
  if (root.inspect(path).type != FileState::Type::Other) root.remove(path);
  const std::string_view above = parent_of(parent_of(path));
  if (above == paths::units || above == paths::registries) root.remove_folder_if_empty(parent_of(path));
}

}  // namespace

void prepare_undo(Site& site, const Plan& plan, const Ledger& before, Journal& journal) {
  if (!journal.undo) journal.undo = {.ledger = before};
  Undo& undo = *journal.undo;
  for (const Step& step : plan.steps) {
    // What comes after the jobs is done only once they have gone well.
    if (step.stage > Stage::Jobs) break;
    const std::string& unit = step.action == Action::Exit ? site.settings.policy.self_unit : step.target;
    if (step.is_about_path() && !undo.files.contains(step.target)) {
      undo.files.emplace(step.target, save(site.root, step.target));
    } else if ((step.is_about_unit() || step.action == Action::Exit) && !undo.units.contains(unit)) {
      undo.units.emplace(unit, site.systemd.state_of(unit));
    }
  }
}

void undo_update(Site& site, State& state) {
  const Plan plan = make_undo_plan(state.journal, site.settings.policy);
  const Undo& undo = state.journal.undo.value();
  for (const auto& [path, saved] : undo.files) site.root.sweep(parent_of(path));
  for (const Step& step : plan.steps) {
    if (step.is_about_path()) {
      restore(site.root, step.target, undo.files.at(step.target));
    } else {
      set_up_unit(site, step);
    }
  }
  state.journal = plan.journal;
  state.save();
}

}  // namespace nodeagent
