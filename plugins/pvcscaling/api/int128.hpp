#pragma once

namespace pvcscaling {

/// Holds the product of any two sizes or counts, so that no arithmetic on them can overflow.
__extension__ using Int128 = __int128;

/// `value` / `divisor` to the nearest, with halves up. Neither is negative.
constexpr Int128 divide_rounded(Int128 value, Int128 divisor) {
  return value / divisor + (value % divisor * 2 >= divisor ? 1 : 0);
}

/// The least multiple of `unit` that is not below `value`.
constexpr Int128 round_up(Int128 value, Int128 unit) {
  return (value + unit - 1) / unit * unit;
}

}  // namespace pvcscaling
