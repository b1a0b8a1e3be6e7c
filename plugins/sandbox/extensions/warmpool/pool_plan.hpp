// Which members a pool gives to claims, deletes and makes.
#pragma once

#include "sandbox/extensions/warmpool/sandbox_summary.hpp"
#include "sandbox/extensions/warmpool/template_revision.hpp"

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace sandbox {

/// These bound the memory that one pool's members take in the host.
struct PoolLimits {
  std::int64_t replicas = 0;
  std::int64_t spec_mib = 0;

  /// Why a pool of that size makes no members, or nothing.
  [[nodiscard]] std::optional<std::string> violation(std::int64_t wanted,
                                                     const TemplateRevision& revision) const;
};

/// The place, among `sandboxes`, of the one for a claim to take: Ready ones first, then by the node that
/// holds the most members, then the oldest. With `required`, the stale are left out.
std::optional<std::size_t> best_for_claim(std::span<const SandboxSummary* const> sandboxes,
                                          const TemplateRevision* required);

bool is_eligible(const SandboxSummary& pooled, const TemplateRevision* required);
bool any_waiting_for_ip(std::span<const SandboxSummary* const> sandboxes, const TemplateRevision* required);

struct PoolPlan {
  /// Places among the members.
  std::vector<std::size_t> to_delete;
  std::int64_t missing = 0;
};

/// `must_delete` says of each member whether it must go whatever the size: it is stale under Recreate, or
/// stuck. Those that are terminating or doomed still count, so the pool never overshoots.
PoolPlan plan_pool(std::span<const SandboxSummary* const> sandboxes, const std::vector<bool>& must_delete,
                   std::int64_t replicas);

}  // namespace sandbox
