#pragma once

#include <davit/json.hpp>

namespace davit {

/// Returns the merge patch (RFC 7386) that turns the object `from` into the object `to`. The patch is
/// `empty()` if they are equal. A null member counts as absent.
Json merge_diff(const Json& from, const Json& to);

/// Returns `target` with a merge patch applied.
Json apply_merge_patch(Json target, const Json& patch);

/// Returns the JSON Patch (RFC 6902) that turns `from` into `to`. The patch is `empty()` if they are equal.
Json json_diff(const Json& from, const Json& to);

/// Returns `target` with a JSON Patch applied. Throws `Code::Invalid` naming the operation that fails.
Json apply_json_patch(Json target, const Json& patch);

}  // namespace davit
