// What is made from a SandboxTemplate.
#pragma once

#include <davit/json.hpp>

namespace sandbox {

using davit::Json;

/// Returns whether the template asks davit to manage its NetworkPolicy.
bool is_managed(const Json& sandbox_template);

/// The spec of a Sandbox made from the template, with the security defaults.
Json sandbox_spec(const Json& sandbox_template);

/// A Sandbox that `owner` controls, with that spec and the template's label and annotation, but no name yet.
Json sandbox_from(const Json& sandbox_template, const Json& owner);

Json new_pooled_sandbox(const Json& pool, const Json& sandbox_template, bool evictable);

}  // namespace sandbox
