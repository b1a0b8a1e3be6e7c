#pragma once

#include "operator/api/names.hpp"

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace kuberik {

/// The size limit of a Play's input. The same limit applies to the total size of its vars.
inline constexpr std::size_t max_input_bytes = std::size_t{512} << 10U;

/// A path in the subset of GJSON syntax that `inputRef` accepts: keys and array indexes separated by dots,
/// `\.` for a dot in a key, and a final `#` for the length of an array.
class InputPath {
 public:
  /// Throws a `davit::Error` with `Code::Invalid` that says what is wrong with the path.
  explicit InputPath(std::string_view text);

  /// Returns the value at the path: a string without quotes, and any other type as JSON. Returns nothing if
  /// the path does not exist in `input`.
  [[nodiscard]] std::optional<std::string> read(const Json& input) const;

 private:
  std::vector<std::string> steps_;
  bool length_ = false;
};

}  // namespace kuberik
