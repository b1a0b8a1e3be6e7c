// Tells whether an object that was read earlier is still current.
#pragma once

#include <davit/error.hpp>
#include <davit/object.hpp>
#include <davit/text.hpp>

#include <optional>
#include <string_view>

namespace davit::detail {

/// Returns whether both are absent, or both have the same UID and resourceVersion.
inline bool is_same_version(const std::optional<Object>& a, const std::optional<Object>& b) {
  return a && b ? a->uid() == b->uid() && a->resource_version() == b->resource_version() : !a && !b;
}

/// Returns a conflict, so that the reconcile is retried.
inline Error stale_cache(std::string_view kind, std::string_view name) {
  return {concat("the cache is behind the API server for the ", kind, " ", name),
          {{"code", 409}, {"reason", "Conflict"}}};
}

}  // namespace davit::detail
