// Decides which labels and annotations a SandboxClaim may set on its Pod and its PVCs.
#pragma once

#include <davit/json.hpp>

#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace sandbox {

struct MetadataRules {
  std::vector<std::string> label_domains;
  /// The keys that the administrator allows, whatever the other rules say.
  std::set<std::string, std::less<>> allowed_keys;
  /// The annotations that runtime profiles set. A profile keeps an existing value, so a claim could otherwise
  /// override them.
  std::set<std::string, std::less<>> profile_keys;

  /// Returns why a claim may not set this entry, or nothing if it may. `map` is "labels" or "annotations".
  [[nodiscard]] std::optional<std::string> violation(std::string_view map, std::string_view key,
                                                     std::string_view value) const;
  /// Returns the first violation among the labels and annotations of `metadata`, or nothing.
  [[nodiscard]] std::optional<std::string> violation(const davit::Json& metadata) const;
};

}  // namespace sandbox
