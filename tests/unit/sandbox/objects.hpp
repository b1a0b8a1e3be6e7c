// Objects that several of the sandbox plugin's unit tests start from.
#pragma once

#include <davit/json.hpp>
#include <davit/patch.hpp>
#include <davit/testing/checks.hpp>

#include <string_view>

namespace sandbox {

using davit::Json;
using davit::test::yaml;

inline constexpr std::string_view alpha = "extensions.agents.x-k8s.io/v1alpha1";
inline constexpr std::string_view beta = "extensions.agents.x-k8s.io/v1beta1";

/// Returns the Sandbox "hello", with the YAML `changes` applied as a merge patch.
inline Json hello(std::string_view changes = "{}") {
  return davit::apply_merge_patch(yaml(R"(
    apiVersion: agents.x-k8s.io/v1beta1
    kind: Sandbox
    metadata: {name: hello, namespace: ns, uid: u, generation: 3}
    spec: {podTemplate: {spec: {containers: [{name: main}]}}})"),
                                  yaml(changes));
}

/// Returns the SandboxClaim "a", with the YAML `spec`.
inline Json claim_with(std::string_view spec, std::string_view version = beta) {
  return yaml("{kind: SandboxClaim, metadata: {name: a, namespace: ns, uid: u}}")
      .set("apiVersion", version)
      .set("spec", yaml(spec));
}

}  // namespace sandbox
