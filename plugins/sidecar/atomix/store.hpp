// What Stores and typed primitives are turned into.
#pragma once

#include "names.hpp"

namespace sidecar::atomix {

/// The object that a Store embeds, as the Store is to own it.
Json protocol_object(const Json& store);

/// Whether `child` was made for an object like `owner`, which has its name, and has no controller now.
bool has_lost_its_owner(const Json& child, const Json& owner);
/// `child` with `owner` as its controller.
Json adopted(Json child, const Json& owner);

/// The Store's status, given what its protocol object reports. An older revision than it has is ignored.
Json store_status(const Json& store, const Json& reported);

/// `primitive`, which may be null, with all that a Map, Counter or the like decides of it.
Json primitive_of(const Json& typed, Json primitive);

}  // namespace sidecar::atomix
