#pragma once

#include "options.hpp"
#include "server.hpp"

namespace sidecar {

/// Measures the mount directory of every PVC, with no caching. The status is 200 only if there is at least
/// one PVC and all were measured.
Response measure_disks(const Options& options);

}  // namespace sidecar
