// What a template's NetworkPolicy should be.
#pragma once

#include <davit/json.hpp>
#include <davit/kind.hpp>

#include <string>
#include <string_view>

namespace sandbox {

using davit::Json;

inline constexpr davit::Kind network_policy_kind{"networking.k8s.io/v1", "NetworkPolicy", "networkpolicies"};
/// A policy is named after its owner and this.
inline constexpr std::string_view policy_suffix = "-network-policy";

/// The Pods that the default policy lets in.
struct Router {
  std::string ns;
  Json labels;
};

/// Its spec is as the server stores it, so that any difference is drift.
Json desired_policy(const Json& sandbox_template, const Router& router);

}  // namespace sandbox
