// Edits containerd's config.toml.
#pragma once

#include "nodeagent/config/config.hpp"

#include <functional>
#include <optional>
#include <string>
#include <string_view>

namespace nodeagent {

/// Applies `wanted` to `text`, the content of config.toml. Returns the new content, or nothing if no value
/// changes. `get_version` returns the output of `containerd --version`, and is called only for config version
/// 3 or later. Throws `Code::Failed`.
std::optional<std::string> edit_containerd_config(std::string_view text, const Containerd& wanted,
                                                  const std::function<std::string()>& get_version);

}  // namespace nodeagent
