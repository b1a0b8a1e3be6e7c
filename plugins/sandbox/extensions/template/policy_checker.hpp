#pragma once

#include "sandbox/extensions/api/caches.hpp"
#include "sandbox/extensions/template/network_policy.hpp"

#include <optional>
#include <utility>

namespace sandbox {

/// Checks whether the NetworkPolicy that a template asks for is in place. It reads only caches, and a cache
/// miss counts as a problem. So a stale cache delays a Pod, and never lets one start without its policy.
class PolicyChecker {
 public:
  PolicyChecker(const ExtensionCaches& caches, RouterPods router)
      : caches_(caches), router_(std::move(router)) {}

  [[nodiscard]] std::optional<PolicyProblem> check_template(const davit::Context& ctx,
                                                            const davit::Object& sandbox_template) const;
  /// Returns nothing for a Sandbox that was not created from a template.
  [[nodiscard]] std::optional<PolicyProblem> check_sandbox(const davit::Context& ctx,
                                                           const davit::Object& sandbox) const;

  /// Returns the template whose NetworkPolicy selects the Sandbox's Pod. The Sandbox's pool may refer to
  /// another template by now.
  [[nodiscard]] std::optional<davit::Object> template_of(const davit::Context& ctx,
                                                         const davit::Object& sandbox) const;

 private:
  ExtensionCaches caches_;
  RouterPods router_;
};

}  // namespace sandbox
