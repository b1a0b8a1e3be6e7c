// Builds and checks the NetworkPolicy of a SandboxTemplate.
#pragma once

#include <davit/json.hpp>
#include <davit/key.hpp>
#include <davit/kind.hpp>
#include <davit/values.hpp>

#include <optional>
#include <string>
#include <string_view>

namespace sandbox {

using davit::Json;

inline constexpr davit::Kind network_policy_kind{"networking.k8s.io/v1", "NetworkPolicy", "networkpolicies"};
/// A NetworkPolicy's name is its owner's name followed by this suffix.
inline constexpr std::string_view policy_suffix = "-network-policy";
/// This finalizer keeps a NetworkPolicy after its template is deleted, until the template's last Pod is gone.
inline constexpr std::string_view policy_finalizer = "davit/network-policy-in-use";
/// The reason of conditions and Events that report a `PolicyProblem`.
inline constexpr std::string_view policy_not_ready = "NetworkPolicyNotReady";

/// Selects the router Pods, from which the default NetworkPolicy allows ingress.
struct RouterPods {
  std::string ns;
  davit::Map<std::string> labels;
};

/// Why a template's Pods would not have the NetworkPolicy that the template asks for.
struct PolicyProblem {
  std::string message;
  /// Whether the write of the policy has failed. If not, the write may still be in progress.
  bool failed = false;
};

davit::Key policy_key(const davit::Key& owner);
Json selector_of(std::string_view template_hash);
/// Returns whether the NetworkPolicy is being deleted and still has `policy_finalizer`.
bool awaits_finalizer(const Json& policy);

/// Returns the template's NetworkPolicy. Its spec has the form in which the API server stores it, so any
/// difference from the stored spec needs an update.
Json desired_policy(const Json& sandbox_template, const RouterPods& router);

/// Returns `policy` with the owner reference, spec, finalizer and hash annotation of `desired`. Throws
/// `davit::Error` if the policy does not belong to the template.
Json repaired_policy(Json policy, const Json& desired);

/// Returns nothing if the template's Pods may start. `policy` is the NetworkPolicy that is named after the
/// template, or null.
std::optional<PolicyProblem> check_policy(const Json& sandbox_template, const Json& policy,
                                          const RouterPods& router);

}  // namespace sandbox
