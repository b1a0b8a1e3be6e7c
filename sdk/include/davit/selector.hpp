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

/// A label selector. The default matches everything.
class Selector {
 public:
  /// Gives a label's value, or nothing if it is absent.
  using Lookup = std::function<std::optional<std::string_view>(std::string_view key)>;

  /// Reads the form "a=1,b in (2,3),!c". Throws `Code::Invalid` naming the fault.
  static Selector parse(std::string_view text);
  /// Reads a LabelSelector object; null matches nothing. Throws `Code::Invalid` naming the fault.
  static Selector from_json(const Json& selector);

  [[nodiscard]] bool matches(const Lookup& label) const;
  /// `labels` is a map such as `metadata.labels`.
  [[nodiscard]] bool matches(const Json& labels) const;

  /// Text that `parse` and the API server read, the same for selectors that differ only in order.
  [[nodiscard]] std::string to_string() const;
  /// As a LabelSelector object. Throws `Code::Invalid` for "<" and ">", which that cannot express.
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

  std::vector<Requirement> requirements_;  // Sorted, as are the values of each.
};

}  // namespace davit
