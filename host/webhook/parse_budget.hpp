#pragma once

#include "os/cancel_scope.hpp"
#include "os/cleanup.hpp"

#include <condition_variable>
#include <cstddef>
#include <mutex>
#include <string_view>

namespace davit::webhook {

/// Estimates how many JSON values are in memory at once if the top `levels` of a document are parsed
/// together, and each value below them is parsed separately. With 0 levels, that is all values of the
/// document.
std::size_t count_values(std::string_view json, std::size_t levels);

/// Limits how much JSON the webhooks parse at once. A parsed value takes 40 bytes or more although its text
/// may be two bytes, so a limit on the length of bodies is not enough. This class is thread-safe.
class ParseBudget {
 public:
  static constexpr std::size_t max_values_in_a_request = 500'000;
  static constexpr std::size_t max_values_at_once = 600'000;
  /// A body up to this long is not counted, and never waits.
  static constexpr std::size_t small_body_bytes = std::size_t{32} << 10U;

  /// Waits until there is room to parse `body`, and reserves it until the result is destroyed. Throws
  /// `Code::Invalid` if the body has too many values, and the scope's error if the scope ends first.
  os::Cleanup reserve(std::string_view body, std::size_t levels, const os::CancelScope& scope);

 private:
  std::mutex mutex_;
  std::condition_variable_any freed_;
  std::size_t taken_ = 0;
};

}  // namespace davit::webhook
