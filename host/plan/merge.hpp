// Merges in which the items of some lists are matched by a key, as containers are by their names.
#pragma once

#include <davit/json.hpp>

#include <optional>
#include <string_view>
#include <vector>

namespace davit::plan {

/// The fields that identify an item of a list. If there are none, the list is a set of plain values.
using MergeKeys = std::vector<std::string_view>;

// For a custom resource, `schema` says which lists are merged. If it is null, those of the common built-in
// kinds are, which are known by their names.

/// Returns whether a list is merged item by item, and is not replaced.
bool is_merged_list(std::string_view name, const Json& schema);

/// Returns the keys of a list that has `item`, or nothing if it has none.
std::optional<MergeKeys> merge_keys(std::string_view name, const Json& schema, const Json& item);

/// Returns `target`, which is of a built-in kind, with a strategic merge patch applied.
Json merge_by_keys(Json target, const Json& patch);

/// Returns what `kubectl apply` makes of `live`. That merges `wanted` into it, and removes the fields that
/// only its last-applied-configuration annotation has.
Json apply_as_kubectl(const Json& live, const Json& wanted, bool is_builtin);

}  // namespace davit::plan
