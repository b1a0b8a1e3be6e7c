// Reads fields of a PVC. Each function returns 0 or an empty string if the field is not set.
#pragma once

#include "pvcscaling/api/size.hpp"

#include <string_view>

namespace pvcscaling {

Bytes capacity_of(const Json& pvc);
Bytes request_of(const Json& pvc);
std::string_view storage_class_of(const Json& pvc);

}  // namespace pvcscaling
