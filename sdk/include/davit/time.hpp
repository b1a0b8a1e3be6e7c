#pragma once

#include <chrono>
#include <string>
#include <string_view>

namespace davit {

/// A wall-clock time. Microseconds span every year that RFC 3339 can write, which nanoseconds do not.
using Time = std::chrono::sys_time<std::chrono::microseconds>;

Time now();

/// Reads RFC 3339 with any offset and fraction. Throws `Code::Invalid`.
Time parse_time(std::string_view text);
/// UTC in whole seconds, as a Kubernetes Time.
std::string format_time(Time time);
/// UTC with six fraction digits, as a Kubernetes MicroTime.
std::string format_micro_time(Time time);

/// Reads a Go duration such as "1h30m". Throws `Code::Invalid`.
std::chrono::nanoseconds parse_duration(std::string_view text);
/// Prints as Go does: "1m30s", "250ms", "0s".
std::string format_duration(std::chrono::nanoseconds duration);

}  // namespace davit
