#include "nodeagent/apply/rollback.hpp"

#include "nodeagent/apply/units.hpp"
#include "nodeagent/base/path.hpp"

namespace nodeagent {
namespace {

std::string copy_path(std::string_view path) {
  return concat(paths::rollback_copies, "/", sha256(path));
}

SavedFile save_file(const RootFs& root, const std::string& path) {
  const FileState found = root.inspect(path);
  if (found.type == FileState::Type::Link) return {.link = root.read_link(path)};
  if (found.type != FileState::Type::Regular) return {};
  root.copy(path, copy_path(path), 0600);
  return {.mode = found.mode};
}

void restore_file(const RootFs& root, const std::string& path, const SavedFile& saved) {
  if (saved.existed()) {
    // The update may have replaced the file with a directory.
    root.remove_directory_if_empty(path);
    return saved.mode ? root.copy(copy_path(path), path, *saved.mode) : root.link(path, saved.link);
  }
  // A directory or special file at this path blocked the update's write. It belongs to someone else, so leave
  // it.
  if (root.inspect(path).type != FileState::Type::Other) root.remove(path);
  const std::string_view above = parent_of(parent_of(path));
  if (above == paths::units || above == paths::registries) root.remove_directory_if_empty(parent_of(path));
}

}  // namespace

void take_snapshot(NodeContext& node, const Plan& plan, const AppliedState& before, Journal& journal) {
  if (!journal.snapshot) journal.snapshot = {.applied = before};
  RollbackSnapshot& snapshot = *journal.snapshot;
  for (const Step& step : plan.steps) {
    // Later stages run only after the jobs have succeeded, so they are never rolled back.
    if (step.stage > Stage::Jobs) break;
    const std::string& unit = step.action == Action::Exit ? node.settings.policy.self_unit : step.target;
    if (step.targets_path() && !snapshot.files.contains(step.target)) {
      snapshot.files.emplace(step.target, save_file(node.root, step.target));
    } else if ((step.targets_unit() || step.action == Action::Exit) && !snapshot.units.contains(unit)) {
      snapshot.units.emplace(unit, node.systemd.state_of(unit));
    }
  }
}

void roll_back(NodeContext& node, StateDirectory& state) {
  const Plan plan = make_rollback_plan(state.journal, node.settings.policy);
  const RollbackSnapshot& snapshot = state.journal.snapshot.value();
  for (const auto& [path, saved] : snapshot.files) node.root.remove_temp_files(parent_of(path));
  for (const Step& step : plan.steps) {
    if (step.targets_path()) {
      restore_file(node.root, step.target, snapshot.files.at(step.target));
    } else {
      run_unit_step(node, step);
    }
  }
  state.journal = plan.journal;
  state.save();
}

}  // namespace nodeagent
