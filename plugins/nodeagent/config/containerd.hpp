// Edits of containerd's config.toml.
#pragma once

#include "nodeagent/config/config.hpp"

#include <functional>
#include <optional>
#include <string>
#include <string_view>

namespace nodeagent {

/// `text` with the edits made, or nothing if they change none of its values. `get_version` gives the output
/// of `containerd --version`, and is called only if that matters. Throws `Code::Failed`.
std::optional<std::string> edit_containerd_config(std::string_view text, const Containerd& wanted,
                                                  const std::function<std::string()>& get_version);

}  // namespace nodeagent
