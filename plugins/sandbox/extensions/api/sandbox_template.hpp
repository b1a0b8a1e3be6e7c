// Builds Sandboxes from a SandboxTemplate.
#pragma once

#include <davit/json.hpp>

#include <string>
#include <string_view>

namespace sandbox {

using davit::Json;

/// Returns whether the template asks davit to manage its NetworkPolicy.
bool is_managed(const Json& sandbox_template);

/// Returns the spec of a Sandbox that is created from the template, with the security defaults applied.
Json sandbox_spec(const Json& sandbox_template);

/// Returns a Sandbox that `owner` controls, with `sandbox_spec` and with the label and annotation that
/// identify the template. The caller sets its name.
Json sandbox_from(const Json& sandbox_template, const Json& owner);

/// Returns a Sandbox for the pool. The caller sets its name.
Json new_pooled_sandbox(const Json& pool, const Json& sandbox_template, bool evictable);

/// Returns a name of the form that the API server generates for the prefix "POOL-". It has at most 63
/// characters, so that a Service can have it too.
std::string random_sandbox_name(std::string_view pool_name);

/// Names a new Sandbox, and gives it the `pod-name` annotation of the Pod that it is going to get.
void set_name_and_pod_name(Json& sandbox, std::string_view name);

}  // namespace sandbox
