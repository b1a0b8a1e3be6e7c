// Converts between Kubernetes quantities and sizes in bytes.
#pragma once

#include "pvcscaling/api/names.hpp"

#include <cstdint>
#include <string>

namespace pvcscaling {

using Bytes = std::int64_t;

/// Returns the shortest Kubernetes quantity that is exactly `size` bytes.
std::string format_size(Bytes size);

/// Returns the number of bytes in a Kubernetes quantity, or 0 if the quantity is missing or invalid.
Bytes parse_size(const Json& quantity);

}  // namespace pvcscaling
