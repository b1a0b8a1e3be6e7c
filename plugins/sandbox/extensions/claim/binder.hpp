#pragma once

#include "sandbox/extensions/api/caches.hpp"
#include "sandbox/extensions/claim/claim_rules.hpp"
#include "sandbox/extensions/template/policy_checker.hpp"
#include "sandbox/extensions/warmpool/pool_cache.hpp"

#include <memory>
#include <optional>
#include <string>
#include <utility>

namespace sandbox {

/// Binds SandboxClaims to Sandboxes. A claim controls at most one Sandbox, and a Sandbox serves at most one
/// claim.
class Binder {
 public:
  /// A write that would bind a claim, and whose outcome is unknown or not yet in the cache. No other Sandbox
  /// may be tried until this write is known to have failed.
  struct PendingBind {
    /// The pooled Sandbox as it was when the adoption was sent. It is empty for a cold start.
    std::optional<davit::Object> pooled;
  };

  /// The result of `look_up`. If both fields are empty, the claim may bind a Sandbox.
  struct Lookup {
    /// The Sandbox that the claim controls.
    std::optional<davit::Object> sandbox;
    /// Why a restored claim that controls no Sandbox must wait for its old one.
    std::optional<std::string> reason_to_wait;
  };

  Binder(const ExtensionCaches& caches, std::shared_ptr<PoolCache> pool_cache, PolicyChecker policy_checker,
         MetadataRules rules)
      : caches_(caches),
        pool_cache_(std::move(pool_cache)),
        policy_checker_(std::move(policy_checker)),
        rules_(std::move(rules)) {}

  /// Finds the claim's Sandbox. If a restore removed that Sandbox's owner reference, adopts it again.
  Lookup look_up(davit::Context& ctx, const davit::Object& claim) const;
  /// Deletes any other Sandboxes that the claim controls, once the claim's status names `kept`.
  void delete_extra_sandboxes(davit::Context& ctx, const davit::Object& claim,
                              const davit::Object& kept) const;

  // The two functions below throw `davit::ConditionError` with the reason for the claim's Ready condition.

  /// Adopts a pooled Sandbox, or creates a new one (a cold start). Returns nothing if the claim should wait
  /// for a pooled Sandbox to get an IP.
  std::optional<davit::Object> bind(davit::Context& ctx, const davit::Object& claim,
                                    std::optional<PendingBind>& pending) const;
  /// Updates the metadata of a bound Sandbox to match its claim and the template that it was created from.
  /// The claim's pool is not consulted.
  void sync_metadata(davit::Context& ctx, const davit::Object& claim, const davit::Object& sandbox) const;

 private:
  struct PoolAndTemplate {
    davit::Object pool;
    davit::Object sandbox_template;
  };

  PoolAndTemplate pool_and_template_of(davit::Context& ctx, const davit::Object& claim) const;
  PoolCache::ReserveResult reserve(const davit::Context& ctx, const davit::Object& claim,
                                   const PoolAndTemplate& source) const;
  static std::optional<davit::Object> adopt(davit::Context& ctx, const davit::Object& claim,
                                            const PoolAndTemplate& source, const davit::Object& pooled,
                                            std::optional<PendingBind>& pending);
  static davit::Object start_cold(davit::Context& ctx, const davit::Object& claim,
                                  const PoolAndTemplate& source, std::optional<PendingBind>& pending);

  const ExtensionCaches caches_;
  const std::shared_ptr<PoolCache> pool_cache_;
  const PolicyChecker policy_checker_;
  const MetadataRules rules_;
};

/// Returns the Sandbox name in the claim's `sandbox-name` annotation, or in the label that old releases of
/// agent-sandbox used. It is empty if the claim has neither.
std::string_view annotated_sandbox(const davit::Object& claim);

}  // namespace sandbox
