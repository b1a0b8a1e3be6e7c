#pragma once

#include "options.hpp"
#include "server.hpp"

namespace sidecar {

/// Measures every claim's directory afresh. The status is 200 only if there are some and all were measured.
Response measure_disks(const Options& options);

}  // namespace sidecar
