#pragma once

#include "sandbox/extensions/warmpool/sandbox_summary.hpp"

#include <davit/json.hpp>

#include <cstddef>
#include <optional>
#include <string>

namespace sandbox {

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

}  // namespace sandbox
