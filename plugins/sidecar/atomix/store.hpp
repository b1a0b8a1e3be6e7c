// Builds the children of Stores and of typed primitives such as Maps, and a Store's status.
#pragma once

#include "names.hpp"

namespace sidecar::atomix {

/// Builds the protocol object that the Store embeds, with the Store as its controller.
Json protocol_object(const Json& store);

/// Returns whether `child` was created for an object of the kind of `owner`, and has no controller now, as
/// after a restore from backup. The caller ensures that the two have the same name.
bool is_orphan_of(const Json& child, const Json& owner);
/// Returns `child` with `owner` as its controller.
Json adopted(Json child, const Json& owner);

/// Builds the Store's status from `reported`, the status of its protocol object. A topology with an older
/// revision than the Store has is ignored.
Json store_status(const Json& store, const Json& reported);

/// Returns `primitive` with the spec, labels and annotations that the typed object, such as a Map, gives it.
/// If `primitive` is null, builds a new one.
Json primitive_of(const Json& typed, Json primitive);

}  // namespace sidecar::atomix
