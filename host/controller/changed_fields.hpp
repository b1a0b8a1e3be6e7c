// Finds the fields that a write changed, for `davit why`.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace davit::controller {

/// The paths of some fields, such as `status.conditions` or `metadata.labels["example.com/team"]`. A path
/// ends at a list, and never includes a value.
struct ChangedFields {
  static constexpr std::size_t most_paths = 8;
  /// A path has at most this many keys, and a key that is longer than `max_key_bytes` is cut.
  static constexpr std::size_t max_depth = 4;
  static constexpr std::size_t max_key_bytes = 80;

  std::vector<std::string> paths;
  /// This also counts the fields that `paths` leaves out.
  std::size_t count = 0;
};

/// The JSON texts of a write that has succeeded.
struct WriteTexts {
  enum class Format : std::uint8_t {
    Whole,      ///< The body replaces the object.
    Partial,    ///< The body has the form of the object, as in a merge patch or an apply.
    JsonPatch,  ///< The body is a list of operations.
  };

  Format format = Format::Partial;
  std::string_view body;
  /// The object before and after the write. Both are empty if either is not known.
  std::string_view before;
  std::string_view after;
};

/// Returns the fields that differ between `before` and `after`. For a patch it returns only those that the
/// patch names, since another client may have changed the others, and all of those if the object is not
/// known. Returns nothing for an update of an unknown object, or if the body is not JSON.
std::optional<ChangedFields> changed_fields(const WriteTexts& write);

}  // namespace davit::controller
