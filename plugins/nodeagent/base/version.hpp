#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace nodeagent {

/// A version such as "v1.150.0-dev" or "1592.4".
struct Version {
  /// There is at least one number.
  std::vector<std::uint64_t> numbers;
  /// Whatever follows the numbers. It is empty, or begins with one of "-+~".
  std::string suffix;

  /// Returns the number at `index`. One that the version omits is 0.
  [[nodiscard]] std::uint64_t part(std::size_t index) const {
    return index < numbers.size() ? numbers[index] : 0;
  }
};

/// Returns nothing unless `text` is an optional "v", numbers joined by dots, and an optional suffix.
std::optional<Version> parse_version(std::string_view text);

/// Compares the numbers first. A pre-release, such as "1.2.0-dev", is older than its release.
bool is_older(const Version& a, const Version& b);

}  // namespace nodeagent
