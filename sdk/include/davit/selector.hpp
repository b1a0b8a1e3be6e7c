#pragma once

#include <davit/json.hpp>

#include <compare>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace davit {

/// A label selector. A default-constructed one matches everything.
class Selector {
 public:
  /// Returns a label's value, or nothing if the label is absent.
  using Lookup = std::function<std::optional<std::string_view>(std::string_view key)>;

  /// Parses the form "a=1,b in (2,3),!c". Throws `Code::Invalid` naming the cause.
  static Selector parse(std::string_view text);
  /// Reads a LabelSelector object. Null matches nothing. Throws `Code::Invalid` naming the cause.
  static Selector from_json(const Json& selector);

  [[nodiscard]] bool matches(const Lookup& label) const;
  /// `labels` is a map such as `metadata.labels`.
  [[nodiscard]] bool matches(const Json& labels) const;

  /// Returns the form that `parse` and the API server read. Selectors that differ only in order give the same
  /// string.
  [[nodiscard]] std::string to_string() const;
  /// Returns a LabelSelector object. Throws `Code::Invalid` for "<" and ">", which that cannot express.
  [[nodiscard]] Json to_json() const;

 private:
  enum class Operator : std::uint8_t { Exists, DoesNotExist, In, NotIn, GreaterThan, LessThan };

  struct Requirement {
    std::string key;
    Operator op = Operator::Exists;
    std::vector<std::string> values;

    auto operator<=>(const Requirement&) const = default;
    [[nodiscard]] bool admits(std::optional<std::string_view> value) const;
  };

  class Parser;

  void require(std::string_view key, Operator op, std::vector<std::string> values = {});
  void require_expression(const Json& expression);

  std::vector<Requirement> requirements_;  // The requirements are sorted, and so are the values of each.
};

}  // namespace davit
