/// Reading and extending Pods, for those who inject containers.
#pragma once

#include <davit/json.hpp>

#include <cstdint>
#include <string_view>
#include <vector>

namespace davit {

/// Whether it is shaped like a Pod, as far as its annotations, containers and volumes go.
bool is_pod(const Json& object);

/// Whether its phase is Succeeded or Failed.
bool has_finished(const Json& pod);

/// Its init containers, and then the others.
std::vector<const Json*> all_containers(const Json& pod);

/// The container or init container of that name, or null.
const Json& find_container(const Json& pod, std::string_view name);

/// Whether a container declares that TCP port.
bool declares_port(const Json& pod, std::int64_t port);

/// A container's security context that passes the Pod Security level `restricted`. It runs as `user`, unless
/// the Pod names one other than root.
Json restricted_security_context(const Json& pod, std::int64_t user);

}  // namespace davit
