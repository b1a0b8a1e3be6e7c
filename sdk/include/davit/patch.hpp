#pragma once

#include <davit/json.hpp>

namespace davit {

/// The merge patch (RFC 7386) that turns the object `from` into the object `to`. It is `empty()` when
/// they are the same. A null member counts as absent.
Json merge_diff(const Json& from, const Json& to);

/// `target` with a merge patch applied.
Json apply_merge_patch(Json target, const Json& patch);

/// The JSON Patch (RFC 6902) that turns `from` into `to`. It is `empty()` when they are the same.
Json json_diff(const Json& from, const Json& to);

/// `target` with a JSON Patch applied. Throws `Code::Invalid` naming the operation that fails.
Json apply_json_patch(Json target, const Json& patch);

}  // namespace davit
