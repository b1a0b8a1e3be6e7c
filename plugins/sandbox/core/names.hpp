// Defines the kinds, labels and annotations of the agent-sandbox API, and the annotations that davit adds.
#pragma once

#include <davit/json.hpp>
#include <davit/kind.hpp>
#include <davit/object.hpp>

#include <cstdint>
#include <string>
#include <string_view>

namespace sandbox {

inline constexpr davit::Kind sandbox_kind{"agents.x-k8s.io/v1beta1", "Sandbox", "sandboxes"};
inline constexpr davit::Kind claim_kind{"extensions.agents.x-k8s.io/v1beta1", "SandboxClaim",
                                        "sandboxclaims"};
inline constexpr davit::Kind pool_kind{"extensions.agents.x-k8s.io/v1beta1", "SandboxWarmPool",
                                       "sandboxwarmpools"};
inline constexpr davit::Kind template_kind{"extensions.agents.x-k8s.io/v1beta1", "SandboxTemplate",
                                           "sandboxtemplates"};

namespace labels {
/// The tracking label. Every Pod, Service and PVC of a Sandbox has it, with the hash of the Sandbox's name.
inline constexpr std::string_view tracking = "agents.x-k8s.io/sandbox-name-hash";
inline constexpr std::string_view adoptable = "agents.x-k8s.io/adoptable";
inline constexpr std::string_view spec_hash = "agents.x-k8s.io/sandbox-template-hash";
inline constexpr std::string_view claim_uid = "agents.x-k8s.io/claim-uid";
inline constexpr std::string_view created_by = "agents.x-k8s.io/created-by";
inline constexpr std::string_view launch_type = "agents.x-k8s.io/launch-type";
inline constexpr std::string_view pod_template_hash = "agents.x-k8s.io/sandbox-pod-template-hash";
inline constexpr std::string_view template_hash = "agents.x-k8s.io/sandbox-template-ref-hash";
inline constexpr std::string_view warm_pool = "agents.x-k8s.io/warm-pool-sandbox";
}  // namespace labels

namespace annotations {
inline constexpr std::string_view client_first_requested = "agents.x-k8s.io/client-first-requested-at";
inline constexpr std::string_view first_observed = "agents.x-k8s.io/controller-first-observed-at";
inline constexpr std::string_view first_ready = "agents.x-k8s.io/claim-first-ready-at";
inline constexpr std::string_view pod_name = "agents.x-k8s.io/pod-name";
inline constexpr std::string_view propagated_annotations = "agents.x-k8s.io/propagated-annotations";
inline constexpr std::string_view propagated_labels = "agents.x-k8s.io/propagated-labels";
inline constexpr std::string_view safe_to_evict = "cluster-autoscaler.kubernetes.io/safe-to-evict";
inline constexpr std::string_view sandbox_name = "agents.x-k8s.io/sandbox-name";
inline constexpr std::string_view template_name = "agents.x-k8s.io/sandbox-template-ref";
inline constexpr std::string_view trace_context = "opentelemetry.io/trace-context";
inline constexpr std::string_view webhook_first_observed = "agents.x-k8s.io/webhook-first-observed-at";

/// Links a SandboxClaim, its Sandbox and the children of a cold-started Sandbox. See restore.hpp.
inline constexpr std::string_view binding = "davit/binding";
/// On a SandboxTemplate, this holds the error with which the write of its NetworkPolicy failed.
inline constexpr std::string_view policy_error = "davit/network-policy-error";
/// On a template's NetworkPolicy, this holds a hash of the spec that the plugin last wrote.
inline constexpr std::string_view policy_hash = "davit/network-policy-hash";
/// On a Sandbox, this is "Unmanaged" if its template asked for no NetworkPolicy.
inline constexpr std::string_view policy_management = "davit/network-policy-management";
/// On a Sandbox, this holds the "NAME/UID" that the Sandbox had when all its PVCs last existed.
inline constexpr std::string_view volumes_created = "davit/volumes-created";

/// On a Sandbox, SandboxClaim or SandboxTemplate, these two hold Go durations. See idle.hpp.
inline constexpr std::string_view suspend_after_idle = "davit/suspend-after-idle";
inline constexpr std::string_view delete_after_suspended = "davit/delete-after-suspended";
/// On a Sandbox, this holds the time at which it was last used. The time may be in the future.
inline constexpr std::string_view last_activity = "davit/last-activity";
/// A Sandbox that was suspended for being idle has these two. They hold "idle" and the time of the
/// suspension.
inline constexpr std::string_view suspended_by = "davit/suspended-by";
inline constexpr std::string_view suspended_at = "davit/suspended-at";
/// On a Sandbox or SandboxTemplate, the value "Recreate" has a failed Pod replaced.
inline constexpr std::string_view pod_failure_policy = "davit/pod-failure-policy";
/// On a Sandbox, this holds a `PodFailure` as JSON. See pod_failure.hpp.
inline constexpr std::string_view last_pod_failure = "davit/last-pod-failure";
/// On a claimed Sandbox, this holds a JSON object. Its keys are the annotations that the claim or the
/// template controls, and each value is the template's own, or null.
inline constexpr std::string_view inherited = "davit/inherited-annotations";
/// On a SandboxWarmPool, this holds the number or percentage of stale Sandboxes to replace at a time.
inline constexpr std::string_view rolling_update = "davit/rolling-update";
}  // namespace annotations

/// Returns the owner reference that has `controller: true`, or null.
const davit::Json& controller_of(const davit::Json& object);

/// Returns the JSON that an annotation holds, or null if the annotation is absent or does not parse.
davit::Json json_annotation(const davit::Json& object, std::string_view key);

/// Returns 8 lower-case hex digits.
std::string to_hex(std::uint32_t value);

/// Returns the 32-bit FNV-1a hash of a name as 8 hex digits. Different names can have the same hash, so a
/// match never proves ownership.
std::string name_hash(std::string_view name);

/// Returns "warm" if the Sandbox has that `launch-type` label, and otherwise "cold".
std::string_view launch_type_of(const davit::Object& sandbox);

/// Returns a `created-by` value if it is one of the few that Pods and metrics may show, and otherwise
/// "unknown".
std::string_view normalized_creator(std::string_view created_by);

}  // namespace sandbox
