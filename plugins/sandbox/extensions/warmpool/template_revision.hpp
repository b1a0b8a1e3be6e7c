#pragma once

#include "sandbox/extensions/warmpool/sandbox_summary.hpp"

#include <davit/json.hpp>

#include <cstddef>
#include <optional>
#include <string>

namespace sandbox {

/// Identifies one revision of a SandboxTemplate. A pooled Sandbox that does not match it is stale.
struct TemplateRevision {
  static TemplateRevision of(const davit::Json& sandbox_template);
  [[nodiscard]] bool is_stale(const SandboxSummary& pooled) const;
  /// Returns the revision that a Sandbox must match for the pool to keep it and give it to claims. Under
  /// OnReplenish any spec of this template matches. A Sandbox of another template never does, because another
  /// NetworkPolicy selects its Pod.
  [[nodiscard]] TemplateRevision required_by(const davit::Json& pool) const;

  std::string name;
  std::string hash;
  /// If this is empty, every Sandbox of this template counts as up to date, whatever its spec.
  std::optional<std::size_t> fingerprint;
  std::string spec_hash;
  std::size_t spec_bytes = 0;
};

}  // namespace sandbox
