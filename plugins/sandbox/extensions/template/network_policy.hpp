// What a template's NetworkPolicy should be.
#pragma once

#include <davit/json.hpp>
#include <davit/key.hpp>
#include <davit/kind.hpp>

#include <optional>
#include <string>
#include <string_view>

namespace sandbox {

using davit::Json;

inline constexpr davit::Kind network_policy_kind{"networking.k8s.io/v1", "NetworkPolicy", "networkpolicies"};
/// A policy is named after its owner and this.
inline constexpr std::string_view policy_suffix = "-network-policy";
/// It keeps a policy in force after its template is deleted, until the template's last Pod is gone.
inline constexpr std::string_view policy_finalizer = "davit/network-policy-in-use";
/// The reason of conditions and Events about a `PolicyProblem`.
inline constexpr std::string_view policy_not_ready = "NetworkPolicyNotReady";

/// The Pods that the default policy lets in.
struct RouterPods {
  std::string ns;
  Json labels;
};

/// Why Pods would not be isolated as their template asks.
struct PolicyProblem {
  std::string message;
  /// Writing the policy has failed. Otherwise it may only be on its way.
  bool failed = false;
};

davit::Key policy_key(const davit::Key& owner);
Json selector_of(std::string_view template_hash);
/// Whether the policy is being deleted and has `policy_finalizer`.
bool awaits_finalizer(const Json& policy);

/// Its spec is as the server stores it, so that any difference is drift.
Json desired_policy(const Json& sandbox_template, const RouterPods& router);

/// `policy` with the owner, the spec and the marks of `desired`. Throws `davit::Error` if it is someone
/// else's.
Json repaired_policy(Json policy, const Json& desired);

/// `policy` is the one with the template's name, or null.
std::optional<PolicyProblem> check_policy(const Json& sandbox_template, const Json& policy,
                                          const RouterPods& router);

}  // namespace sandbox
