#pragma once

#include "names.hpp"

#include <algorithm>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace nodeagent {

/// A place in a document, read strictly: null counts as absent, and any other wrong type is refused.
/// A refusal names the place and never quotes the value, which may be a secret.
class Field {
 public:
  explicit Field(const Json& value, std::string name = {}) : value_(&value), name_(std::move(name)) {}

  [[nodiscard]] const Json& json() const { return *value_; }
  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] bool present() const { return !value_->is_null(); }

  [[noreturn]] void refuse(std::string_view cause) const {
    throw Error(Code::Invalid, concat(name_.empty() ? "the document" : name_, ": ", cause));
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

  Field operator[](std::string_view key) const {
    expect(value_->is_object(), "a mapping");
    return Field((*value_)[key], concat(name_, name_.empty() ? "" : ".", key));
  }

  [[nodiscard]] std::vector<Field> items() const {
    expect(value_->is_array(), "a list");
    std::vector<Field> all;
    for (const Json& item : value_->items()) all.emplace_back(item, concat(name_, "[", all.size(), "]"));
    return all;
  }

  [[nodiscard]] std::vector<std::pair<std::string, Field>> members() const {
    expect(value_->is_object(), "a mapping");
    std::vector<std::pair<std::string, Field>> all;
    for (const Json::Member& member : value_->members()) all.emplace_back(member.key, (*this)[member.key]);
    return all;
  }

  [[nodiscard]] std::string text() const {
    expect(value_->is_string(), "a string");
    return std::string(value_->as_string());
  }

  [[nodiscard]] std::string required_text() const {
    if (text().empty()) refuse("it is required");
    return text();
  }

  [[nodiscard]] std::vector<std::string> texts() const {
    std::vector<std::string> all;
    for (const Field& item : items()) all.push_back(item.text());
    return all;
  }

  /// Empty if it is absent.
  [[nodiscard]] std::string one_of(std::initializer_list<std::string_view> choices) const {
    if (!text().empty() && std::ranges::find(choices, text()) == choices.end())
      refuse(concat("it must be ", davit::join(choices, " or ")));
    return text();
  }

  [[nodiscard]] bool flag(bool fallback = false) const {
    expect(value_->is_bool(), "true or false");
    return value_->as_bool(fallback);
  }

  [[nodiscard]] std::int64_t natural(std::int64_t fallback = 0) const {
    expect(value_->is_int() && value_->as_int() >= 0, "an integer that is not negative");
    return value_->as_int(fallback);
  }

 private:
  void expect(bool holds, std::string_view type) const {
    if (present() && !holds) refuse(concat("it must be ", type));
  }

  const Json* value_;
  std::string name_;
};

}  // namespace nodeagent
