#include "nodeagent/node/observe.hpp"

#include "nodeagent/base/command.hpp"
#include "nodeagent/config/containerd.hpp"

namespace nodeagent {
namespace {

std::optional<std::string> edited_containerd_config(NodeContext& node, const Containerd& wanted) {
  const auto run_containerd = [&](std::vector<std::string> arguments) {
    arguments.insert(arguments.begin(), node.settings.containerd_command);
    return run_command(node.ctx, std::move(arguments),
                       node.settings.containerd_in_root ? node.root.fd() : -1);
  };
  try {
    std::string text = node.root.read(paths::containerd_config, max_small_file_bytes).value_or("");
    const bool is_new = davit::trim(text).empty();
    if (is_new) text = run_containerd({"config", "default"});
    auto edited = edit_containerd_config(text, wanted, [&] { return run_containerd({"--version"}); });
    return is_new ? edited.value_or(text) : edited;
  } catch (const Error& error) {
    throw error.within(paths::containerd_config);
  }
}

}  // namespace

ObservedState observe_node(NodeContext& node, const Journal& journal, const Config& config) {
  const AppliedState& applied = journal.applied;
  const bool checks_drift = node.settings.policy.drift != Drift::Off;
  ObservedState observed{.has_node = node.object.has_value()};
  const auto observe_file = [&](std::string_view path, bool with_hash) {
    if (const auto [entry, added] = observed.files.try_emplace(std::string(path)); added)
      entry->second = node.root.inspect(path, with_hash);
  };
  const auto observe_unit = [&](const std::string& unit) {
    if (const auto [entry, added] = observed.units.try_emplace(unit); added)
      entry->second = node.systemd.state_of(unit);
  };

  for (const auto& [path, file] : config.files)
    observe_file(path, applied.files.contains(path) && (checks_drift || !file.image));
  for (const auto& [path, record] : applied.files) observe_file(path, false);
  for (const std::string_view path : paths::bootstrap) observe_file(path, false);

  for (const auto& [unit, record] : applied.units) {
    if (checks_drift || !config.units.contains(unit)) observe_unit(unit);
  }
  for (const auto& [unit, job] : journal.jobs) observe_unit(unit);

  if (config.containerd && (checks_drift || config.containerd->fingerprint != applied.containerd)) {
    observe_file(paths::containerd_config, true);
    observed.containerd_config = edited_containerd_config(node, *config.containerd);
  }
  return observed;
}

}  // namespace nodeagent
