// What `davit status` prints for people.
#pragma once

#include <davit/json.hpp>

#include <string>

namespace davit::cli {

/// `status` is what /status serves. An older host's lacks some of the members.
std::string render_status(const Json& status);

}  // namespace davit::cli
