#pragma once

#include "nodeagent/config/config.hpp"

#include <davit/context.hpp>

namespace nodeagent {

/// Fills in the bytes of the files that come from Secrets.
void read_secrets(davit::Context& ctx, Config& config);

}  // namespace nodeagent
