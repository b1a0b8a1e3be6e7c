#include "plan/crd_schema.hpp"

#include "crds/value_rules.hpp"

#include <davit/text.hpp>

namespace davit::plan {
namespace {

std::string field_path(const std::string& parent, std::string_view key) {
  return concat(parent, parent.empty() ? "" : ".", key);
}

// Every object has these three fields, whatever its schema says.
bool is_implicit(const Json& schema, const std::string& path, std::string_view key) {
  return (path.empty() || schema["x-kubernetes-embedded-resource"].as_bool()) &&
         (key == "apiVersion" || key == "kind" || key == "metadata");
}

void normalise_value(Json& value, const Json& schema, const std::string& path,
                     std::vector<std::string>& unknown) {
  for (std::size_t i = 0; value.is_array() && schema["items"].is_object() && i < value.size(); ++i)
    normalise_value(value.edit_items()[i], schema["items"], concat(path, "[", i, "]"), unknown);
  if (!value.is_object()) return;

  for (const auto& [key, property] : schema["properties"].members()) {
    const bool is_absent = value[key].is_null() && !(value.contains(key) && property["nullable"].as_bool());
    if (is_absent && property.contains("default")) value.set(key, property["default"]);
  }
  std::vector<std::string> keys;
  for (const auto& [key, member] : value.members()) keys.push_back(key);
  for (const std::string& key : keys) {
    if (is_implicit(schema, path, key)) continue;
    const Json& inner = crds::schema_of_field(schema, key);
    if (inner.is_object()) {
      normalise_value(value.edit(key), inner, field_path(path, key), unknown);
      if (value[key].is_null() && !inner["nullable"].as_bool()) value.erase(key);
    } else if (!inner.as_bool() && !schema["x-kubernetes-preserve-unknown-fields"].as_bool()) {
      unknown.push_back(field_path(path, key));
      value.erase(key);
    }
  }
}

void check_value(const Json& value, const Json& schema, const std::string& path,
                 std::vector<std::string>& violations) {
  if (!schema.is_object() || (value.is_null() && schema["nullable"].as_bool())) return;
  if (const std::string violation = crds::broken_rule(value, schema); !violation.empty())
    return violations.push_back(concat(path, " ", violation));
  for (const Json& required : schema["required"].items()) {
    if (value.is_object() && !value.contains(required.as_string()))
      violations.push_back(concat(field_path(path, required.as_string()), " is required"));
  }
  for (const auto& [key, member] : value.members())
    check_value(member, crds::schema_of_field(schema, key), field_path(path, key), violations);
  for (std::size_t i = 0; i < value.items().size(); ++i)
    check_value(value.item(i), schema["items"], concat(path, "[", i, "]"), violations);
}

}  // namespace

std::vector<std::string> prune_and_default(Json& object, const Json& schema) {
  std::vector<std::string> unknown;
  if (!schema.is_null()) normalise_value(object, schema, {}, unknown);
  return unknown;
}

std::vector<std::string> violations_of(const Json& object, const Json& schema) {
  std::vector<std::string> violations;
  check_value(object, schema, {}, violations);
  return violations;
}

}  // namespace davit::plan
