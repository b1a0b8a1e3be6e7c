// The kinds, labels and annotations of the agent-sandbox API.
#pragma once

#include <davit/kind.hpp>

#include <string>
#include <string_view>

namespace sandbox {

inline constexpr davit::Kind sandbox_kind{"agents.x-k8s.io/v1beta1", "Sandbox", "sandboxes"};
inline constexpr davit::Kind claim_kind{"extensions.agents.x-k8s.io/v1beta1", "SandboxClaim",
                                        "sandboxclaims"};
inline constexpr davit::Kind pool_kind{"extensions.agents.x-k8s.io/v1beta1", "SandboxWarmPool",
                                       "sandboxwarmpools"};

namespace labels {
/// On every child, with the hash of its Sandbox's name.
inline constexpr std::string_view tracking = "agents.x-k8s.io/sandbox-name-hash";
inline constexpr std::string_view adoptable = "agents.x-k8s.io/adoptable";
inline constexpr std::string_view created_by = "agents.x-k8s.io/created-by";
inline constexpr std::string_view launch_type = "agents.x-k8s.io/launch-type";
inline constexpr std::string_view template_hash = "agents.x-k8s.io/sandbox-template-ref-hash";
inline constexpr std::string_view warm_pool = "agents.x-k8s.io/warm-pool-sandbox";
}  // namespace labels

namespace annotations {
inline constexpr std::string_view pod_name = "agents.x-k8s.io/pod-name";
inline constexpr std::string_view propagated_annotations = "agents.x-k8s.io/propagated-annotations";
inline constexpr std::string_view propagated_labels = "agents.x-k8s.io/propagated-labels";
inline constexpr std::string_view template_name = "agents.x-k8s.io/sandbox-template-ref";
inline constexpr std::string_view trace_context = "opentelemetry.io/trace-context";
}  // namespace annotations

/// 32-bit FNV-1a as 8 hex digits. Different names can share one, so it never proves ownership.
std::string name_hash(std::string_view name);

/// A `created-by` value reduced to the few that Pods and metrics may show.
std::string_view known_creator(std::string_view created_by);

}  // namespace sandbox
