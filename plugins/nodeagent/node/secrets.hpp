#pragma once

#include "nodeagent/config/config.hpp"

#include <davit/context.hpp>

namespace nodeagent {

/// Fills in the content of the config's `secretRef` files from the API server. Throws if a Secret or key does
/// not exist.
void read_secrets(davit::Context& ctx, Config& config);

}  // namespace nodeagent
