// Builds Sandboxes from a SandboxTemplate.
#pragma once

#include <davit/json.hpp>

namespace sandbox {

using davit::Json;

/// Returns whether the template asks davit to manage its NetworkPolicy.
bool is_managed(const Json& sandbox_template);

/// Returns the spec of a Sandbox that is created from the template, with the security defaults applied.
Json sandbox_spec(const Json& sandbox_template);

/// Returns a Sandbox that `owner` controls, with `sandbox_spec` and with the label and annotation that
/// identify the template. The caller sets its name.
Json sandbox_from(const Json& sandbox_template, const Json& owner);

Json new_pooled_sandbox(const Json& pool, const Json& sandbox_template, bool evictable);

}  // namespace sandbox
