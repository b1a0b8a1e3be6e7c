// What the three Atomix injectors add to a Pod. Each adds only what is missing.
#pragma once

#include "drivers.hpp"

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace sidecar::atomix {

/// The spellings of Go's strconv.ParseBool, or nothing.
std::optional<bool> parse_switch(std::string_view text);

void inject_broker(Json& pod, std::string_view image);

/// Asks for the profile's drivers, where the Pod has no word of its own on them.
void inject_profile(Json& pod, const Json& profile);

/// The names before "/inject" in annotations that say "true", in order. Other products' are among them.
std::vector<std::string> requested_plugins(const Json& pod);

/// `plugins` are StoragePlugins in order of name. Returns why the Pod must be denied instead.
[[nodiscard]] std::optional<std::string> inject_drivers(Json& pod, const std::vector<const Json*>& plugins);

}  // namespace sidecar::atomix
