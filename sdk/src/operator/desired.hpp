// Compares what a reconcile wants of a child with what is stored. Nothing here does I/O.
#pragma once

#include <davit/children.hpp>
#include <davit/object.hpp>
#include <davit/typed.hpp>

#include <string>
#include <string_view>

namespace davit::detail {

/// Returns the object to apply for `child`, with its name, labels, annotations and owner reference.
Json desired_child(Ref child, std::string_view controller, const Object& parent, const KeepOptions& options);

/// Returns `stored` with the operator's labels, annotations and owner reference from `desired`, and nothing
/// else of it.
Json with_ownership_of(const Json& desired, Json stored);

/// Returns true only if applying `desired` would change nothing. It also returns false if the API server or a
/// webhook stores a field in another form than it was sent in.
bool is_satisfied(Ref child, const Json& desired, const Json& stored);

/// Returns a hash of `desired` and of all the parts of `stored` that applying it could change.
std::string applied_hash(const Json& desired, const Json& stored);

}  // namespace davit::detail
