// What an offline plan assumes about kinds, since it has no API server to ask.
#pragma once

#include "api/request.hpp"

#include <string_view>

namespace davit::plan {

/// Returns whether kube-apiserver itself serves the API group.
bool is_builtin_group(std::string_view group);

/// Returns the resource that a built-in kind has. Any other kind is taken to be namespaced, and to have a
/// regular plural and no status subresource.
api::Resource guess_resource(std::string_view api_version, std::string_view kind);

}  // namespace davit::plan
