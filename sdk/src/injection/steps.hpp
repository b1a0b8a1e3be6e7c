// The steps of `fit_injection`. Each function that returns a string returns an obstacle, or an empty string
// if there is none.
#pragma once

#include <davit/injection.hpp>

#include <algorithm>
#include <initializer_list>

namespace davit::detail {

/// Sets the `securityContext` of an added container, unless it has one.
void complete_security_context(const Json& original, Json& container, const NamespacePolicy& policy,
                               std::int64_t default_user);
std::string security_context_obstacle(const Json& original, const Json& container,
                                      const NamespacePolicy& policy);

/// Sets the requests and limits of `container`, which is part of `pod`, so that they fit.
std::string fit_resources(const Json& original, std::string_view qos, const Json& pod, Json& container,
                          const NamespacePolicy& policy, const SidecarDefaults& defaults);
std::string_view qos_class(const Json& pod);

std::string pod_security_obstacle(const Json& original, const Json& pod, const NamespacePolicy& policy);

/// Checks the added ports, mounts, volumes and annotations against the rest of the Pod.
std::string find_clash(const Json& original, const Json& pod);

inline bool is_one_of(const Json& value, std::initializer_list<std::string_view> choices) {
  return std::ranges::any_of(choices, [&](std::string_view choice) { return value == choice; });
}

inline bool is_native_sidecar(const Json& container) {
  return container["restartPolicy"] == "Always";
}

inline bool list_has(const Json& list, const Json& item) {
  return std::ranges::count(list.items(), item) > 0;
}

/// Returns the item of `list` that has this name, or null.
inline const Json& item_named(const Json& list, const Json& name) {
  const auto items = list.items();
  const auto found = std::ranges::find_if(items, [&](const Json& item) { return item["name"] == name; });
  return list.item(static_cast<std::size_t>(found - items.begin()));
}

/// Returns a field of the container's `securityContext`, or else of the Pod's.
inline const Json& effective_security(const Json& pod, const Json& container, std::string_view field) {
  const Json& own = container["securityContext"][field];
  return own.is_null() ? pod["spec"]["securityContext"][field] : own;
}

}  // namespace davit::detail
