#pragma once

#include "operator/api/names.hpp"

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace kuberik {

/// The most bytes of a Play's input, and of all its vars together.
inline constexpr std::size_t max_input_bytes = std::size_t{512} << 10U;

/// The subset of GJSON paths that `inputRef` takes: keys and indexes between dots, `\.` for a dot in a key,
/// and a final `#` for the length of an array.
class InputPath {
 public:
  /// Throws `Code::Invalid` naming the fault.
  explicit InputPath(std::string_view text);

  /// A string as it is, and anything else as JSON. Nothing if the path leads nowhere.
  [[nodiscard]] std::optional<std::string> read(const Json& input) const;

 private:
  std::vector<std::string> steps_;
  bool length_ = false;
};

}  // namespace kuberik
