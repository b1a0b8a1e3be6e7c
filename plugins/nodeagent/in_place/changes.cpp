#include "nodeagent/in_place/changes.hpp"

#include <davit/metadata.hpp>

#include <algorithm>

namespace nodeagent {
namespace {

bool differs_in(const Json& before, const Json& after, std::initializer_list<std::string_view> keys) {
  return std::ranges::any_of(keys, [&](std::string_view key) { return before[key] != after[key]; });
}

std::string_view cpu_policy_of(const Json& kubelet_config) {
  const std::string_view policy = kubelet_config["cpuManagerPolicy"].as_string();
  return policy.empty() ? "none" : policy;
}

bool has_new_minor(const std::optional<Version>& before, const std::optional<Version>& after) {
  return before && after && (before->part(0) != after->part(0) || before->part(1) != after->part(1));
}

std::string_view first_dotted_number(std::string_view text) {
  constexpr std::string_view digits = "0123456789";
  const auto end_of_digits = [&](std::size_t from) {
    return std::min(text.find_first_not_of(digits, from), text.size());
  };
  for (std::size_t begin = text.find_first_of(digits); begin != std::string_view::npos;) {
    std::size_t end = end_of_digits(begin);
    while (end < text.size() && text[end] == '.' && end_of_digits(end + 1) > end + 1)
      end = end_of_digits(end + 1);
    if (end != end_of_digits(begin)) return text.substr(begin, end - begin);
    begin = text.find_first_of(digits, end);
  }
  return {};
}

}  // namespace

std::set<Task> tasks_for(const InPlaceConfig& before, const InPlaceConfig& after) {
  std::set<Task> tasks;
  const Json& old_kubelet = before.kubelet_config;
  const Json& new_kubelet = after.kubelet_config;
  if (cpu_policy_of(old_kubelet) != cpu_policy_of(new_kubelet))
    tasks.insert({Task::ResetCpuManager, Task::CheckKubelet});
  if (has_new_minor(before.spec.kubelet, after.spec.kubelet) ||
      differs_in(old_kubelet["kubeReserved"], new_kubelet["kubeReserved"],
                 {"cpu", "memory", "ephemeral-storage", "pid"}) ||
      differs_in(old_kubelet["evictionHard"], new_kubelet["evictionHard"],
                 {"memory.available", "imagefs.available", "imagefs.inodesFree", "nodefs.available",
                  "nodefs.inodesFree"}))
    tasks.insert(Task::CheckKubelet);
  if (after.spec.key_rotation && after.spec.key_rotation != before.spec.key_rotation)
    tasks.insert(Task::SyncTokens);
  if (after.spec.ca_rotation && after.spec.ca_rotation != before.spec.ca_rotation)
    tasks.insert({Task::RenewCertificate, Task::BootstrapKubelet});
  if (!tasks.empty()) tasks.insert(Task::ApplyConfig);
  return tasks;
}

std::string os_version_in(std::string_view os_release) {
  std::string_view version;
  // The file is a shell script, so the last assignment counts.
  for (const std::string_view line : davit::split(os_release, '\n')) {
    if (davit::trim(line).starts_with("PRETTY_NAME=")) version = first_dotted_number(line);
  }
  return std::string(version);
}

bool is_os_version(std::string_view found, std::string_view wanted) {
  const std::optional<Version> actual = parse_version(found);
  const std::optional<Version> target = parse_version(wanted);
  if (!actual || !target) return false;
  for (std::size_t index = 0; index < target->numbers.size(); ++index) {
    if (actual->part(index) != target->part(index)) return false;
  }
  return true;
}

UpdateStatus update_status_of(const Json& node) {
  const Json& result = node["metadata"]["labels"][labels::update_result];
  return {.is_drained = davit::find_condition(node["status"], "InPlaceUpdate")["reason"] == "ReadyForUpdate",
          .has_failed = result == "failed",
          .has_succeeded = result == "successful"};
}

}  // namespace nodeagent
