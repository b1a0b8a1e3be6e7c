// Where `davit::now` gets its time, so that a test with no cluster can move it.
#pragma once

#include <davit/time.hpp>

namespace davit::detail {

// The host and each plugin have their own copies of these functions, unless a unit test links both together.

/// Returns the time that the host gives to its plugins.
Time host_time();
/// Makes `host_time` call `clock`, or the system's clock if that is null.
void use_clock(Time (*clock)()) noexcept;
/// Makes a plugin's `now` call `clock`, which asks the host. Until then `now` is `host_time`.
void follow_host_clock(Time (*clock)()) noexcept;

}  // namespace davit::detail
