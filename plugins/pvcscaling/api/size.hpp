// Converts between Kubernetes quantities and sizes in bytes.
#pragma once

#include "pvcscaling/api/names.hpp"

#include <cstdint>
#include <string>

namespace pvcscaling {

using Bytes = std::int64_t;

/// The shortest quantity of exactly that size.
std::string format_size(Bytes size);

/// A quantity's bytes, or 0 if it cannot be read.
Bytes parse_size(const Json& quantity);

}  // namespace pvcscaling
