// The rules of a structural schema that apply to one value, apart from its members and items.
#pragma once

#include <davit/json.hpp>

#include <string>
#include <string_view>

namespace davit::crds {

/// Returns the first rule for its type, enum, bounds or size that `value` breaks, such as "must be at most
/// 9", or an empty string. The result never quotes the value. A `pattern`, a `format` and CEL rules are not
/// checked.
std::string broken_rule(const Json& value, const Json& schema);

/// Returns the schema of an object's field, which is null or a bool if the schema gives none.
const Json& schema_of_field(const Json& schema, std::string_view key);

}  // namespace davit::crds
