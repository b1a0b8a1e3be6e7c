#pragma once

#include <davit/setup.hpp>

namespace sidecar::atomix {

/// Declares the CRDs, webhooks and controllers of the Atomix API.
void declare(davit::Setup& setup);

}  // namespace sidecar::atomix
