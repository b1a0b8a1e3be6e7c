#pragma once

#include <chrono>
#include <string>
#include <string_view>

namespace davit {

/// A wall-clock time. It counts microseconds, because nanoseconds cannot cover every year that RFC 3339
/// allows.
using Time = std::chrono::sys_time<std::chrono::microseconds>;

Time now();

/// Parses RFC 3339 with any offset and fraction. Throws `Code::Invalid`.
Time parse_time(std::string_view text);
/// Formats UTC in whole seconds, like a Kubernetes Time.
std::string format_time(Time time);
/// Formats UTC with six fraction digits, like a Kubernetes MicroTime.
std::string format_micro_time(Time time);

/// Parses a Go duration such as "1h30m". Throws `Code::Invalid`.
std::chrono::nanoseconds parse_duration(std::string_view text);
/// Formats a duration as Go does, such as "1m30s", "250ms" or "0s".
std::string format_duration(std::chrono::nanoseconds duration);

}  // namespace davit
