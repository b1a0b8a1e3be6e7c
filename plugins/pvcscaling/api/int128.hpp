#pragma once

namespace pvcscaling {

/// This type holds the product of any two 64-bit sizes or counts, so that arithmetic on them cannot overflow.
__extension__ using Int128 = __int128;

/// Returns `value` / `divisor`, rounded to the nearest integer with halves up. Neither may be negative.
constexpr Int128 divide_rounded(Int128 value, Int128 divisor) {
  return value / divisor + (value % divisor * 2 >= divisor ? 1 : 0);
}

/// Returns the smallest multiple of `unit` that is not below `value`.
constexpr Int128 round_up(Int128 value, Int128 unit) {
  return (value + unit - 1) / unit * unit;
}

}  // namespace pvcscaling
