#include "crds/value_rules.hpp"

#include <davit/text.hpp>

#include <algorithm>
#include <cmath>

namespace davit::crds {
namespace {

std::string broken_type(const Json& value, const Json& schema) {
  const bool is_integer = value.is_number() && std::trunc(value.as_double()) == value.as_double();
  if (schema["x-kubernetes-int-or-string"].as_bool())
    return is_integer || value.is_string() ? "" : "must be of type integer or string";
  const std::string_view type = schema["type"].as_string();
  const bool fits = type.empty() || (type == "object" && value.is_object()) ||
                    (type == "array" && value.is_array()) || (type == "string" && value.is_string()) ||
                    (type == "boolean" && value.is_bool()) || (type == "number" && value.is_number()) ||
                    (type == "integer" && is_integer);
  return fits ? "" : concat("must be of type ", type);
}

std::string broken_bound(const Json& value, const Json& schema) {
  const double number = value.as_double();
  if (const Json& least = schema["minimum"]; least.is_number()) {
    if (schema["exclusiveMinimum"].as_bool() && number <= least.as_double())
      return concat("must be more than ", least.dump());
    if (number < least.as_double()) return concat("must be at least ", least.dump());
  }
  if (const Json& most = schema["maximum"]; most.is_number()) {
    if (schema["exclusiveMaximum"].as_bool() && number >= most.as_double())
      return concat("must be less than ", most.dump());
    if (number > most.as_double()) return concat("must be at most ", most.dump());
  }
  // The API server allows for rounding when it divides fractions, so only integers are checked.
  const std::int64_t factor = schema["multipleOf"].is_int() ? schema["multipleOf"].as_int() : 0;
  if (factor > 0 && value.is_int() && value.as_int() % factor != 0)
    return concat("must be a multiple of ", factor);
  return {};
}

// `measure` is "Length", "Items" or "Properties".
std::string broken_size(std::int64_t size, const Json& schema, std::string_view measure) {
  const std::string least = concat("min", measure);
  const std::string most = concat("max", measure);
  if (size >= schema[least].as_int(size) && size <= schema[most].as_int(size)) return {};
  const std::string& keyword = size < schema[least].as_int(size) ? least : most;
  return concat("must meet ", keyword, ": ", schema[keyword].dump());
}

}  // namespace

std::string broken_rule(const Json& value, const Json& schema) {
  if (std::string rule = broken_type(value, schema); !rule.empty()) return rule;
  if (const Json& choices = schema["enum"];
      !choices.empty() && std::ranges::count(choices.items(), value) == 0)
    return concat("must be one of ", truncate(choices.dump(), 256));
  if (value.is_number()) return broken_bound(value, schema);
  if (value.is_array()) return broken_size(std::ssize(value.items()), schema, "Items");
  if (value.is_object()) return broken_size(std::ssize(value.members()), schema, "Properties");
  if (!value.is_string()) return {};
  const auto begins_character = [](char byte) { return (static_cast<unsigned char>(byte) >> 6U) != 2; };
  return broken_size(std::ranges::count_if(value.as_string(), begins_character), schema, "Length");
}

const Json& schema_of_field(const Json& schema, std::string_view key) {
  return schema["properties"].contains(key) ? schema["properties"][key] : schema["additionalProperties"];
}

}  // namespace davit::crds
