// Where injected containers go in a Pod.
#pragma once

#include <davit/json.hpp>
#include <davit/metadata.hpp>

#include <string_view>

namespace sidecar {

using davit::Json;

inline constexpr std::string_view broker_name = "atomix-broker";
inline constexpr std::string_view driver_type_variable = "ATOMIX_DRIVER_TYPE";

/// Whether an item of `list` has that value in `field`.
bool has_item(const Json& list, std::string_view field, const Json& value);

bool is_driver(const Json& container);

/// Adds a container unless the Pod has one of its name, with a security context unless it has its own.
void add_container(Json& pod, Json container);

/// The same for a native sidecar, which goes after the first `position` init containers.
void add_native_sidecar(Json& pod, Json container, std::size_t position);

}  // namespace sidecar
