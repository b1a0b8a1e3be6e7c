#pragma once

#include <davit/json.hpp>

#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>

namespace davit {

/// Sets the field at `path` if it is absent, and never overwrites it. If the field has another value, returns
/// a message that names it.
///
///     if (auto conflict = fill_in(pod, {"spec", "runtimeClassName"}, "gvisor")) return deny(*conflict);
[[nodiscard]] std::optional<std::string> fill_in(Json& object, std::initializer_list<std::string_view> path,
                                                 const Json& value);

}  // namespace davit
