#pragma once

#include "names.hpp"
#include "problem.hpp"

#include <davit/text.hpp>

#include <limits>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace kuberik {

/// A place in a spec that knows its own path, so that a refusal can name it. It points into the object.
class Field {
 public:
  Field(const Json& value, std::string path) : value_(&value), path_(std::move(path)) {}

  const Json& operator*() const { return *value_; }
  const Json* operator->() const { return value_; }

  Field operator[](std::string_view key) const {
    require(value_->is_object() || value_->is_null(), "must be an object");
    return {(*value_)[key], davit::concat(path_, ".", key)};
  }

  [[nodiscard]] std::vector<Field> items(std::size_t most = std::numeric_limits<std::size_t>::max()) const {
    require(value_->is_array() || value_->is_null(), "must be a list");
    if (value_->size() > most) refuse(davit::concat("must have at most ", most, " items"));
    std::vector<Field> fields;
    fields.reserve(value_->size());
    for (const Json& item : value_->items())
      fields.emplace_back(item, davit::concat(path_, "[", fields.size(), "]"));
    return fields;
  }

  /// An empty string counts as absent.
  [[nodiscard]] std::string text(std::string_view fallback = {}) const {
    return std::string(value_->as_string().empty() ? fallback : value_->as_string());
  }

  void require(bool holds, std::string_view otherwise) const {
    if (!holds) refuse(otherwise);
  }

  [[noreturn]] void refuse(std::string_view why) const {
    throw Problem(reasons::invalid_spec, davit::concat(path_, ": ", why));
  }

 private:
  const Json* value_;
  std::string path_;
};

}  // namespace kuberik
