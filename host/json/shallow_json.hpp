#pragma once

#include <cstddef>
#include <forward_list>
#include <string>
#include <string_view>
#include <vector>

namespace davit::json {

/// The top levels of a JSON document, found in one validating pass. Deeper values stay unparsed text, so an
/// object can be trimmed and identified without building a tree.
class ShallowJson {
 public:
  /// The API server stores objects nested up to 10,000 levels deep, and one such object must not make a whole
  /// list unreadable.
  static constexpr std::size_t max_depth = 10'010;

  struct Node {
    std::string_view key;
    std::string_view text;  ///< This is empty if the member is absent.
    const Node* first = nullptr;
    const Node* next = nullptr;

    /// Returns the member of that name, or an absent node. Of duplicate keys the last one counts, as in Go.
    const Node& operator[](std::string_view name) const noexcept;

    [[nodiscard]] bool is_null() const noexcept { return text.empty() || text == "null"; }
    [[nodiscard]] bool is_object() const noexcept { return text.starts_with('{'); }
    [[nodiscard]] bool is_array() const noexcept { return text.starts_with('['); }
    /// Returns the value of a string, or an empty string for null. Throws `Code::Invalid` for any other type.
    [[nodiscard]] std::string as_string() const;
  };

  /// Records the children of all values that are less than `levels` deep. `text` must outlive this object.
  /// Throws `Code::Invalid` for bad syntax, bad UTF-8, or nesting past `max_depth`.
  ShallowJson(std::string_view text, std::size_t levels);
  ShallowJson(const ShallowJson&) = delete;
  ShallowJson& operator=(const ShallowJson&) = delete;

  [[nodiscard]] const Node& root() const noexcept { return nodes_.front(); }

 private:
  class Collector;

  std::vector<Node> nodes_;
  std::forward_list<std::string> unescaped_keys_;
};

}  // namespace davit::json
