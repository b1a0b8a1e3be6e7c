// Which members a pool gives to claims, deletes and makes.
#pragma once

#include <davit/json.hpp>
#include <davit/time.hpp>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace sandbox {

/// What pools and claims need to know of a member, so that each version of it is parsed once.
struct SandboxSummary {
  static SandboxSummary of(const davit::Json& sandbox);

  davit::Time created;
  bool terminating = false;
  bool ready = false;
  bool has_ip = false;
  std::string node;
  std::string template_hash;
  std::string template_name;
  std::size_t fingerprint = 0;
  /// A hash of the spec that the pool sent, which admission webhooks may have changed since.
  std::string spec_hash;
  /// Why its Pod, Service or PVCs could not be made, or nothing.
  std::string error;
};

/// What a fresh member is made from.
struct TemplateRevision {
  static TemplateRevision of(const davit::Json& sandbox_template);
  [[nodiscard]] bool is_stale(const SandboxSummary& pooled) const;
  /// What the pool's update strategy demands of the members that it keeps and hands out. A member of another
  /// template never qualifies, because another NetworkPolicy selects its Pod.
  [[nodiscard]] TemplateRevision required_by(const davit::Json& pool) const;

  std::string name;
  std::string hash;
  /// With none, every spec of this template counts as fresh.
  std::optional<std::size_t> fingerprint;
  std::string spec_hash;
  std::size_t spec_bytes = 0;
};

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
