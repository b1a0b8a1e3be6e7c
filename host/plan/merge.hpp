// Merges in which the items of some lists are matched by a key, as containers are by their names.
#pragma once

#include <davit/json.hpp>

namespace davit::plan {

/// Returns `target` with a strategic merge patch applied, or with an object applied server-side. For a custom
/// resource, `schema` says which lists are merged. If it is null, those of the common built-in kinds are.
Json merge_by_keys(Json target, const Json& patch, const Json& schema);

/// Returns what `kubectl apply` makes of `live`. That merges `wanted` into it, and removes the fields that
/// only its last-applied-configuration annotation has.
Json apply_as_kubectl(const Json& live, const Json& wanted, bool is_builtin);

}  // namespace davit::plan
