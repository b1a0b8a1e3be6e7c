#pragma once

#include <algorithm>
#include <chrono>
#include <optional>
#include <string>
#include <utility>

namespace davit {

/// How a reconcile ended. Throwing is the same as returning `failed`.
struct Result {
  std::chrono::milliseconds requeue_after{};
  std::optional<std::string> error;
  bool terminal = false;
};

/// Nothing more to do until something changes.
inline Result done() {
  return {};
}

/// Run again after `delay`, or sooner if something changes.
template <class Rep, class Period>
Result requeue_after(std::chrono::duration<Rep, Period> delay) {
  // Compared as a double, since the longest durations overflow when converted to milliseconds.
  constexpr std::chrono::duration<double, std::milli> shortest = std::chrono::milliseconds(1);
  constexpr std::chrono::duration<double, std::milli> longest = std::chrono::years(1);
  return {
      std::chrono::ceil<std::chrono::milliseconds>(std::clamp(decltype(longest)(delay), shortest, longest))};
}

/// Log the message, and run again after a delay that grows with each failure in a row.
inline Result failed(std::string message) {
  return {.error = std::move(message)};
}

/// Log the message, and do not run again until something changes.
inline Result failed_terminally(std::string message) {
  return {.error = std::move(message), .terminal = true};
}

}  // namespace davit
