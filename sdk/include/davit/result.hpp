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

/// The key needs no further reconcile until something changes.
inline Result done() {
  return {};
}

/// Reconciles the key again after `delay`, or sooner if something changes.
template <class Rep, class Period>
Result requeue_after(std::chrono::duration<Rep, Period> delay) {
  // The delay is clamped as a double, since the longest durations overflow when converted to milliseconds.
  constexpr std::chrono::duration<double, std::milli> shortest = std::chrono::milliseconds(1);
  constexpr std::chrono::duration<double, std::milli> longest = std::chrono::years(1);
  return {
      std::chrono::ceil<std::chrono::milliseconds>(std::clamp(decltype(longest)(delay), shortest, longest))};
}

/// Logs the message, and retries the key with exponential backoff.
inline Result failed(std::string message) {
  return {.error = std::move(message)};
}

/// Logs the message, and does not retry the key until something changes.
inline Result failed_terminally(std::string message) {
  return {.error = std::move(message), .terminal = true};
}

}  // namespace davit
