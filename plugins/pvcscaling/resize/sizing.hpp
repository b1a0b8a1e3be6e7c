// How large a claim should become.
#pragma once

#include "pvcscaling/api/policy.hpp"
#include "pvcscaling/usage/volume_stats.hpp"

namespace pvcscaling {

/// How long until `space` is full at `rate` bytes a second, which is above 0.
double seconds_until_full(const Usage& space, double rate);

/// The size at which usage is still under the threshold after the cooldown and the lead time have passed at
/// `rate` bytes a second. 0 if the forecast is off or nothing grows.
Bytes forecast_size(const Policy& policy, const Usage& space, double rate);

/// The size to request for a claim of that capacity. It is above the capacity unless that has reached the
/// maximum, which it never exceeds. Throws `davit::Error` if the step is nothing or the size overflows.
Bytes next_size(const Policy& policy, Bytes capacity, Bytes forecast = 0);

}  // namespace pvcscaling
