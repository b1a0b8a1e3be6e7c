// Decides which changes of a config need a drained node. It does no I/O.
#pragma once

#include "nodeagent/config/in_place_spec.hpp"

#include <cstdint>
#include <set>
#include <string>
#include <string_view>

namespace nodeagent {

/// What an in-place update has to do, in the order in which it is done. The update of the OS, which follows
/// `CheckKubelet`, is not among them, because the OS's version shows whether it is due.
enum class Task : std::uint8_t {
  ApplyConfig,
  ResetCpuManager,
  CheckKubelet,
  SyncTokens,
  RenewCertificate,
  BootstrapKubelet
};

/// The parts of a config whose change may need a drain.
struct InPlaceConfig {
  InPlaceSpec spec;
  /// The KubeletConfiguration among the config's files, or null.
  Json kubelet_config;
};

/// Returns no task if the change needs no drain.
std::set<Task> tasks_for(const InPlaceConfig& before, const InPlaceConfig& after);

/// Returns the first dotted number in PRETTY_NAME, such as "1592.4", from the content of an os-release file.
/// The result is empty if there is none.
std::string os_version_in(std::string_view os_release);

/// Returns whether the OS has the wanted version. A suffix of `wanted` is ignored, and so are the numbers
/// that it omits.
bool is_os_version(std::string_view found, std::string_view wanted);

/// What machine-controller-manager and the agent have said on the Node about an in-place update.
struct UpdateStatus {
  bool is_drained = false;
  bool has_failed = false;
  bool has_succeeded = false;

  /// A node whose update has failed stays drained, so the update may be tried again.
  [[nodiscard]] bool allows_update() const { return is_drained || has_failed; }
  [[nodiscard]] bool awaits_result() const { return has_failed || (is_drained && !has_succeeded); }
  bool operator==(const UpdateStatus&) const = default;
};

/// `node` is null if the Node does not exist.
UpdateStatus update_status_of(const Json& node);

}  // namespace nodeagent
