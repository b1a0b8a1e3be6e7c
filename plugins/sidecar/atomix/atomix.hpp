#pragma once

#include <davit/setup.hpp>

namespace sidecar::atomix {

/// The CRDs, injectors and controllers of the Atomix API.
void declare(davit::Setup& setup);

}  // namespace sidecar::atomix
