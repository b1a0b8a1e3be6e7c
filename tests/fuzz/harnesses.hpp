#pragma once

#include <span>
#include <string_view>

namespace davit::test {

struct Harness {
  std::string_view name;
  /// Parses the input, and throws `Error` to reject it. Any other exception is a bug, such as a
  /// `std::logic_error` for a property that does not hold.
  void (*run)(std::string_view input);
  /// An input that the harness accepts.
  std::string_view seed;
};

std::span<const Harness> harnesses();

}  // namespace davit::test
