#pragma once

namespace pvcscaling {

/// Holds the product of any two sizes or counts, so that no arithmetic on them can overflow.
__extension__ using Wide = __int128;

/// `value` / `divisor` to the nearest, with halves up. Neither is negative.
constexpr Wide divide_rounded(Wide value, Wide divisor) {
  return value / divisor + (value % divisor * 2 >= divisor ? 1 : 0);
}

/// The least multiple of `unit` that is not below `value`.
constexpr Wide round_up(Wide value, Wide unit) {
  return (value + unit - 1) / unit * unit;
}

}  // namespace pvcscaling
