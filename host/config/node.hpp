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

/// A YAML value with what JSON cannot hold: where it was written, and scalars that have no type yet.
/// Aliases and merge keys are already expanded.
struct Node {
  enum class Kind : std::uint8_t { Null, Scalar, Sequence, Mapping };
  struct Entry;

  Kind kind = Kind::Null;
  bool plain = false;  ///< A scalar that is neither quoted, a block, nor tagged as a string.
  int line = 0;
  std::string text;
  std::vector<Node> items;
  std::vector<Entry> entries;  ///< In the order written. Keys are unique.

  [[nodiscard]] const Entry* find(std::string_view key) const noexcept;
  /// The value of `key`, or a null node.
  const Node& operator[](std::string_view key) const noexcept;
};

struct Node::Entry {
  std::string key;
  int line = 0;
  Node value;
};

inline constexpr std::size_t max_yaml_size = std::size_t{8} << 20U;
inline constexpr std::size_t max_yaml_depth = 200;

/// The documents of `text` that are not empty. Throws `Code::Invalid`, as "SOURCE:LINE: cause".
std::vector<Node> parse_yaml(std::string_view text, std::string_view source);

/// What kubectl makes of a plain scalar: a boolean, a number or a string. Nothing for `.inf` and `.nan`.
std::optional<Json> type_scalar(std::string_view text);

/// Throws `Code::Invalid`, as "SOURCE:LINE: cause".
Json to_json(const Node& node, std::string_view source, Scalars scalars);

}  // namespace davit::config
