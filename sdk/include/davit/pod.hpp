/// Helpers for webhooks that inject containers into Pods.
#pragma once

#include <davit/json.hpp>

#include <cstdint>
#include <string_view>
#include <vector>

namespace davit {

/// Returns whether the object's annotations, containers and volumes have the types that a Pod's do.
bool is_pod(const Json& object);

/// Returns whether the Pod's phase is Succeeded or Failed.
bool has_finished(const Json& pod);

/// Returns the Pod's init containers, followed by its other containers.
std::vector<const Json*> all_containers(const Json& pod);

/// Returns the container or init container of that name, or null.
const Json& find_container(const Json& pod, std::string_view name);

/// Returns whether a container of the Pod declares that TCP port.
bool declares_port(const Json& pod, std::int64_t port);

/// Returns a container's securityContext that passes the Pod Security level `restricted`. The container runs
/// as `user`, unless the Pod names a user other than root.
Json restricted_security_context(const Json& pod, std::int64_t user);

}  // namespace davit
