// Decides which stale Sandboxes a pool with the annotation `davit/rolling-update` replaces next.
#pragma once

#include "sandbox/core/parsed_annotation.hpp"
#include "sandbox/extensions/warmpool/sandbox_summary.hpp"
#include "sandbox/extensions/warmpool/template_revision.hpp"

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace sandbox {

/// How many Sandboxes a pool replaces at a time.
struct RollingStep {
  /// Returns the number for a pool of `replicas`. A percentage is rounded down, like a Deployment's
  /// `maxUnavailable`, but to at least 1.
  [[nodiscard]] std::int64_t of(std::int64_t replicas) const;

  std::int32_t amount = 0;
  bool is_percentage = false;
};

ParsedAnnotation<RollingStep> rolling_step(const davit::Json& pool);

/// Returns the indexes of the stale Sandboxes to delete now. Those that are not Ready go first, and then the
/// newest, because claims prefer the oldest.
///
/// `must_delete` marks the Sandboxes that are deleted anyway. Of `sandboxes`, at least `min_kept` others stay
/// that are stale, or are up to date and Ready. So a replacement that is missing or not Ready holds up the
/// next, and a broken template takes no more than one step from the pool.
std::vector<std::size_t> next_to_roll(std::span<const SandboxSummary* const> sandboxes,
                                      const std::vector<bool>& must_delete, const TemplateRevision& revision,
                                      std::int64_t min_kept);

/// Returns whether stale Sandboxes are waiting for an up-to-date one that has finished, or has not been Ready
/// for `readiness_grace`.
bool is_roll_stalled(std::span<const SandboxSummary* const> sandboxes, const TemplateRevision& revision,
                     std::chrono::nanoseconds readiness_grace, davit::Time now);

}  // namespace sandbox
