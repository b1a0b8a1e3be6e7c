#pragma once

#include "config/yaml.hpp"

#include <davit/json.hpp>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace davit::config {

/// A parsed YAML value. Unlike JSON, it keeps its line number, and its scalars have no type yet. Aliases and
/// merge keys are already expanded.
struct Node {
  enum class Kind : std::uint8_t { Null, Scalar, Sequence, Mapping };
  struct Entry;

  Kind kind = Kind::Null;
  /// True for a scalar that is not quoted, not a block scalar and not tagged as a string.
  bool plain = false;
  int line = 0;
  std::string text;
  std::vector<Node> items;
  std::vector<Entry> entries;  ///< The entries are in the order of the file. Their keys are unique.

  [[nodiscard]] const Entry* find(std::string_view key) const noexcept;
  /// Returns the value of `key`, or a null node.
  const Node& operator[](std::string_view key) const noexcept;
};

struct Node::Entry {
  std::string key;
  int line = 0;
  Node value;
};

inline constexpr std::size_t max_yaml_size = std::size_t{8} << 20U;
inline constexpr std::size_t max_yaml_depth = 200;

/// Returns the non-empty documents of `text`. Throws `Code::Invalid`, as "SOURCE:LINE: cause".
std::vector<Node> parse_yaml(std::string_view text, std::string_view source);

/// Types a plain scalar as kubectl does: as a boolean, a number or a string. Returns nothing for `.inf` and
/// `.nan`, which JSON cannot hold.
std::optional<Json> type_scalar(std::string_view text);

/// Throws `Code::Invalid`, as "SOURCE:LINE: cause".
Json to_json(const Node& node, std::string_view source, Scalars scalars);

}  // namespace davit::config
