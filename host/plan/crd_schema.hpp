// What the API server does to a custom resource with the structural schema of its CRD. A kind with
// no CRD has a null schema, which changes nothing and allows everything.
#pragma once

#include <davit/json.hpp>

#include <string>
#include <vector>

namespace davit::plan {

/// Removes the fields that `schema` does not have and the nulls that it does not allow, and fills in its
/// defaults. Returns the paths of the unknown fields.
std::vector<std::string> prune_and_default(Json& object, const Json& schema);

/// Returns what is wrong with the types, required fields, enums, bounds and sizes of `object`. Patterns,
/// formats and CEL rules are not checked. A message names a field, and never its value.
std::vector<std::string> violations_of(const Json& object, const Json& schema);

}  // namespace davit::plan
