// Which labels and annotations a claim may put on its Pod and its PVCs.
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
  /// The keys that the administrator lets through, whatever the other rules say.
  std::set<std::string, std::less<>> allowed_keys;
  /// The annotations that runtime profiles fill in, which a claim could otherwise set first.
  std::set<std::string, std::less<>> profile_keys;

  /// Why a claim may not set this entry, or nothing. `map` is "labels" or "annotations".
  [[nodiscard]] std::optional<std::string> violation(std::string_view map, std::string_view key,
                                                     std::string_view value) const;
  /// The first objection to an entry of `metadata`, or nothing.
  [[nodiscard]] std::optional<std::string> violation(const davit::Json& metadata) const;
};

}  // namespace sandbox
