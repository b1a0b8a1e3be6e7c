#pragma once

#include <davit/json.hpp>

namespace davit {

/// Adds `reference`, a result of `controller_reference`, to the object's owner references. It replaces the
/// reference to any other controller, and any other reference to the same owner.
void replace_controller(Json& object, const Json& reference);

}  // namespace davit
