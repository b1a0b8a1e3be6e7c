// Converts between Kubernetes quantities and sizes in bytes.
#pragma once

#include "pvcscaling/api/names.hpp"

#include <cstdint>
#include <string>

namespace pvcscaling {

using Bytes = std::int64_t;

/// The shortest quantity of exactly that size.
std::string size_text(Bytes size);

/// A quantity's bytes, or 0 if it cannot be read.
Bytes size_of(const Json& quantity);

}  // namespace pvcscaling
