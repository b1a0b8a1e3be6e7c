// The built-in types that a CRD can name with `$ref`, such as `$ref: Toleration`.
#pragma once

#include <davit/json.hpp>

#include <string>
#include <string_view>

namespace davit::gen {

struct BuiltIn {
  std::string_view name;
  /// The header under <davit/k8s/> that has its struct. It is empty for Quantity.
  std::string_view package;
  /// A schema as JSON, and the dotted path to this type's schema in it.
  std::string_view document;
  std::string_view path;

  [[nodiscard]] Json schema() const;
  [[nodiscard]] std::string cpp_type() const;
};

/// Returns null if there is no such type.
const BuiltIn* find_built_in(std::string_view name);

/// Returns the names of all types, separated by commas.
std::string names_of_built_ins();

/// Replaces each `$ref` in a schema that names a built-in type with that type's schema, to which the keywords
/// beside the `$ref` are added. Any other `$ref` stays.
void expand_built_ins(Json& schema);

}  // namespace davit::gen
