#pragma once

#include "sandbox/extensions/api/caches.hpp"
#include "sandbox/extensions/template/network_policy.hpp"

#include <optional>
#include <utility>

namespace sandbox {

/// Tells from the caches whether the Pods of a template have the NetworkPolicy that it asks for. What a cache
/// lacks counts as a gap, so a late cache delays a Pod and never exposes one.
class PolicyChecker {
 public:
  PolicyChecker(const ExtensionCaches& caches, RouterPods router)
      : caches_(caches), router_(std::move(router)) {}

  [[nodiscard]] std::optional<PolicyProblem> check_template(const davit::Context& ctx,
                                                            const davit::Object& sandbox_template) const;
  /// A Sandbox that was not made from a template has no gap.
  [[nodiscard]] std::optional<PolicyProblem> check_sandbox(const davit::Context& ctx,
                                                           const davit::Object& sandbox) const;

  /// The template whose NetworkPolicy selects the Sandbox's Pod, whatever its pool names by now.
  [[nodiscard]] std::optional<davit::Object> template_of(const davit::Context& ctx,
                                                         const davit::Object& sandbox) const;

 private:
  ExtensionCaches caches_;
  RouterPods router_;
};

}  // namespace sandbox
