// Computes the status of a Sandbox. The messages for a Sandbox that is Ready, suspended, finished or expired
// are part of the agent-sandbox API, because its clients compare them.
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
inline constexpr std::string_view suspended = "SandboxSuspended";
inline constexpr std::string_view multiple_pods = "MultiplePods";
inline constexpr std::string_view error = "ReconcilerError";
inline constexpr std::string_view not_ready = "DependenciesNotReady";
inline constexpr std::string_view pod_terminated = "PodTerminated";
inline constexpr std::string_view sandbox_missing = "SandboxMissing";
}  // namespace reasons

/// The state of a Sandbox's children, as one reconcile observed it.
struct ObservedState {
  /// The Pod that the Sandbox owns. It is null unless there is exactly one.
  Json pod;
  std::size_t owned_pods = 0;
  /// Whether a Pod that the Sandbox does not own has the Sandbox's name.
  bool foreign_pod = false;
  /// Whether the Pod could not be read from the API server.
  bool pod_unknown = false;
  /// Whether the reconcile found the Pod as it should be, or created it so, and did not have to update it.
  bool pod_is_up_to_date = false;
  bool has_service = false;
  /// Whether the Sandbox has `volumeClaimTemplates`, and owns a PVC for each.
  bool has_volumes = false;
  /// Why a child could not be created, adopted or updated. It is empty if there was no error.
  std::string error;
};

bool is_suspended(const Json& sandbox);

/// Returns whether the Pod is running and ready, and has an IP.
bool is_pod_ready(const Json& pod);

/// Returns the time in a timestamp, or nothing if it is absent or does not parse.
std::optional<davit::Time> time_in(const Json& text);

/// Throws `davit::Error` if a timestamp does not parse.
std::optional<davit::Time> shutdown_time(const Json& sandbox);

std::string_view ready_reason(const Json& status);

Json sandbox_status(const Json& sandbox, const ObservedState& observed, std::string_view cluster_domain,
                    davit::Time now);
Json expired_status(const Json& sandbox, davit::Time now);

/// Returns whether the change from `before` to `after` only reports progress towards Ready. No client waits
/// for such a status, so its write can be deferred.
bool can_defer_status(const Json& before, const Json& after);

}  // namespace sandbox
