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

/// A place in a user's document, read strictly: null counts as absent, and any other wrong type is refused.
/// A refusal is a `Code::Invalid` that names the place and never quotes the value, which may be a secret.
/// It points into the document.
///
///     for (const Field& port : Field(object["spec"], "spec")["ports"].items())
///       port["number"].require(port["number"].natural() <= 65535, "must be at most 65535");
class Field {
 public:
  explicit Field(const Json& value, std::string path = {}) : value_(&value), path_(std::move(path)) {}
  explicit Field(Json&& temporary, std::string path = {}) = delete;

  [[nodiscard]] const Json& json() const noexcept { return *value_; }
  /// Such as "spec.ports[0].number".
  [[nodiscard]] const std::string& path() const noexcept { return path_; }
  [[nodiscard]] bool present() const noexcept { return !value_->is_null(); }

  Field operator[](std::string_view key) const;
  [[nodiscard]] std::vector<Field> items(std::size_t most = std::numeric_limits<std::size_t>::max()) const;
  [[nodiscard]] std::vector<std::pair<std::string, Field>> members() const;

  /// An empty string counts as absent.
  [[nodiscard]] std::string text(std::string_view fallback = {}) const;
  [[nodiscard]] std::string required_text() const;
  [[nodiscard]] std::vector<std::string> texts() const;
  /// Empty if it is absent.
  [[nodiscard]] std::string one_of(std::initializer_list<std::string_view> choices) const;
  [[nodiscard]] bool flag(bool fallback = false) const;
  /// An integer that is not negative.
  [[nodiscard]] std::int64_t natural(std::int64_t fallback = 0) const;

  /// `cause` follows the path and a colon, as in "must be positive".
  [[noreturn]] void refuse(std::string_view cause) const;
  void require(bool holds, std::string_view cause) const {
    if (!holds) refuse(cause);
  }

  /// The result of `read`, whose errors are put down to this field.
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
