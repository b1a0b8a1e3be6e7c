// Where `davit::now` gets its time, so that a test with no cluster can move it.
#pragma once

#include <davit/time.hpp>

namespace davit::detail {

/// Makes `now` call `clock`, or the system's clock if that is null. This affects only the calling library.
void use_clock(Time (*clock)()) noexcept;

}  // namespace davit::detail
