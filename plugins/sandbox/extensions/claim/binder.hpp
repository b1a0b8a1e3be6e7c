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

/// Finds a claim its Sandbox. A claim controls at most one, and a Sandbox serves at most one claim.
class Binder {
 public:
  /// A write that would bind a claim, and has had no answer. Until it is known to have failed, nothing else
  /// may be tried.
  struct PendingBind {
    /// The member as it was when the adoption was sent, or none for a cold start.
    std::optional<davit::Object> pooled;
  };

  /// What a claim has. If both fields are empty, the claim may bind a Sandbox.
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

  /// Finds the claim's Sandbox, and takes back one that a restore has left without its owner.
  Lookup look_up(davit::Context& ctx, const davit::Object& claim) const;
  /// Deletes the claim's other Sandboxes, once its status names `kept`.
  void delete_extra_sandboxes(davit::Context& ctx, const davit::Object& claim,
                              const davit::Object& kept) const;

  // These throw `davit::ConditionError`.

  /// Adopts a member or starts cold. Returns none if the claim should wait for a member's address.
  std::optional<davit::Object> bind(davit::Context& ctx, const davit::Object& claim,
                                    std::optional<PendingBind>& pending) const;
  /// Brings the metadata of a bound Sandbox in step with its claim and its own template. The pool plays no
  /// part.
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

/// The member that the claim names, by its annotation or by the label of old releases, or nothing.
std::string_view annotated_sandbox(const davit::Object& claim);

}  // namespace sandbox
