// What a Sandbox's status should say.
#pragma once

#include <davit/json.hpp>
#include <davit/time.hpp>

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

namespace sandbox {

using davit::Json;

namespace reasons {
inline constexpr std::string_view expired = "SandboxExpired";
inline constexpr std::string_view multiple_pods = "MultiplePods";
inline constexpr std::string_view error = "ReconcilerError";
inline constexpr std::string_view not_ready = "DependenciesNotReady";
inline constexpr std::string_view pod_terminated = "PodTerminated";
inline constexpr std::string_view sandbox_missing = "SandboxMissing";
}  // namespace reasons

/// What one reconcile has found.
struct ObservedState {
  /// The owned Pod, or null unless there is exactly one.
  Json pod;
  std::size_t owned_pods = 0;
  /// A Pod that is not the Sandbox's has its name.
  bool foreign_pod = false;
  /// The server could not be asked about the Pod.
  bool pod_unknown = false;
  bool has_service = false;
  /// The Sandbox asks for PVCs, and controls them all.
  bool has_volumes = false;
  /// Why a child could not be made, adopted or repaired.
  std::string error;
};

bool is_suspended(const Json& sandbox);

/// Throws `davit::Error` for a time that cannot be read.
std::optional<davit::Time> shutdown_time(const Json& sandbox);

std::string_view ready_reason(const Json& status);

Json sandbox_status(const Json& sandbox, const ObservedState& observed, std::string_view cluster_domain,
                    davit::Time now);
Json expired_status(const Json& sandbox, davit::Time now);

/// Whether the step from `before` to `after` only reports progress towards being Ready, which nobody
/// waits for.
bool can_defer_status(const Json& before, const Json& after);

}  // namespace sandbox
