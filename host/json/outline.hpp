#pragma once

#include <cstddef>
#include <forward_list>
#include <string>
#include <string_view>
#include <vector>

namespace davit::json {

/// The upper levels of a JSON text, found in one validating pass. Deeper values stay as text, so an
/// object can be trimmed and identified without building a tree.
class Outline {
 public:
  /// The API server stores objects up to 10,000 deep, and one of those must not spoil its whole list.
  static constexpr std::size_t max_depth = 10'010;

  struct Node {
    std::string_view key;
    std::string_view text;  ///< Empty for a member that is absent.
    const Node* first = nullptr;
    const Node* next = nullptr;

    /// The last member of that name, as in Go, or an absent one.
    const Node& operator[](std::string_view name) const noexcept;

    [[nodiscard]] bool is_null() const noexcept { return text.empty() || text == "null"; }
    [[nodiscard]] bool is_object() const noexcept { return text.starts_with('{'); }
    [[nodiscard]] bool is_array() const noexcept { return text.starts_with('['); }
    /// A string's value, or nothing for null. Throws `Code::Invalid` for any other type.
    [[nodiscard]] std::string as_string() const;
  };

  /// Lists the children of values less than `levels` deep. `text` must outlive the outline.
  /// Throws `Code::Invalid` for bad syntax, bad UTF-8, or nesting past `max_depth`.
  Outline(std::string_view text, std::size_t levels);
  Outline(const Outline&) = delete;
  Outline& operator=(const Outline&) = delete;

  [[nodiscard]] const Node& root() const noexcept { return nodes_.front(); }

 private:
  class Collector;

  std::vector<Node> nodes_;
  std::forward_list<std::string> unescaped_keys_;
};

}  // namespace davit::json
