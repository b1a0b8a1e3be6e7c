#pragma once

#include <davit/error.hpp>
#include <davit/json.hpp>

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <limits>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace davit {

/// A field of a user's document, read strictly: null counts as absent, and any other wrong type throws
/// `Code::Invalid`. The error names the field and never quotes the value, which may be a secret. A `Field`
/// points into the document, which must outlive it.
///
///     for (const Field& port : Field(object["spec"], "spec")["ports"].items())
///       port["number"].require(port["number"].natural() <= 65535, "must be at most 65535");
class Field {
 public:
  explicit Field(const Json& value, std::string path = {}) : value_(&value), path_(std::move(path)) {}
  explicit Field(Json&& temporary, std::string path = {}) = delete;

  [[nodiscard]] const Json& json() const noexcept { return *value_; }
  /// Returns the field's path, such as "spec.ports[0].number".
  [[nodiscard]] const std::string& path() const noexcept { return path_; }
  [[nodiscard]] bool present() const noexcept { return !value_->is_null(); }

  Field operator[](std::string_view key) const;
  [[nodiscard]] std::vector<Field> items(std::size_t most = std::numeric_limits<std::size_t>::max()) const;
  [[nodiscard]] std::vector<std::pair<std::string, Field>> members() const;

  /// Returns the string, or `fallback` if it is absent or empty.
  [[nodiscard]] std::string text(std::string_view fallback = {}) const;
  [[nodiscard]] std::string required_text() const;
  [[nodiscard]] std::vector<std::string> texts() const;
  /// Returns the string, which must be one of `choices`, or an empty string if it is absent.
  [[nodiscard]] std::string one_of(std::initializer_list<std::string_view> choices) const;
  [[nodiscard]] bool flag(bool fallback = false) const;
  /// Returns the integer, which must not be negative.
  [[nodiscard]] std::int64_t natural(std::int64_t fallback = 0) const;

  /// Throws `Code::Invalid` with the message "PATH: `cause`", as in "spec.size: must be positive".
  [[noreturn]] void refuse(std::string_view cause) const;
  void require(bool holds, std::string_view cause) const {
    if (!holds) refuse(cause);
  }

  /// Returns the result of `read`, and reports any `Error` from it as an error in this field.
  template <class Read>
  auto blaming(const Read& read) const {
    try {
      return read();
    } catch (const Error& error) {
      refuse(error.what());
    }
  }

 private:
  void expect(bool holds, std::string_view type) const;

  const Json* value_;
  std::string path_;
};

}  // namespace davit
