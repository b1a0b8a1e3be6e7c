#pragma once

#include "crds/crd_check.hpp"

#include <optional>

namespace davit::crds {

/// Returns the first reason why `value` does not fit `schema` as its default, with a path
/// into the value. A `pattern`, a `format`, a `not` and CEL rules are left to the API server. With
/// `is_metadata` the value is part of an ObjectMeta, whose fields the schema need not list.
std::optional<Mistake> misfit_of_default(const Json& value, const Json& schema, bool is_metadata);

/// Returns whether an object under `schema` has the field `key` whatever the schema lists.
bool is_resource_field(const Json& schema, std::string_view key);

}  // namespace davit::crds
