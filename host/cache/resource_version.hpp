#pragma once

#include <algorithm>
#include <compare>
#include <string_view>

namespace davit::cache {

/// Returns whether a resourceVersion is a decimal number, and so can be ordered. Those of an aggregated API
/// server may not be.
constexpr bool is_ordered(std::string_view version) {
  return !version.empty() && version.front() != '0' &&
         std::ranges::all_of(version, [](char c) { return c >= '0' && c <= '9'; });
}

/// Compares two resourceVersions of one resource. They can have any number of digits, so they are never
/// converted to integers.
constexpr std::partial_ordering compare_versions(std::string_view a, std::string_view b) {
  if (a == b) return std::partial_ordering::equivalent;
  if (!is_ordered(a) || !is_ordered(b)) return std::partial_ordering::unordered;
  return a.size() != b.size() ? a.size() <=> b.size() : a <=> b;
}

}  // namespace davit::cache
