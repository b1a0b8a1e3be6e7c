// What `davit why` prints for people. `answer` is what /why serves.
#pragma once

#include <davit/json.hpp>

#include <string>

namespace davit::cli {

std::string render_why(const Json& answer);

/// Returns whether one of the object's controllers has not started on this replica.
bool has_waiting_controller(const Json& answer);

/// Returns the lines that say who reconciles the object instead, if anyone does. `status` is what /status
/// serves.
std::string render_whom_to_ask(const Json& answer, const Json& status);

}  // namespace davit::cli
