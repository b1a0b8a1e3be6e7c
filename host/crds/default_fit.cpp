#include "crds/default_fit.hpp"

#include <davit/text.hpp>

#include <algorithm>
#include <cmath>

namespace davit::crds {
namespace {

std::string type_misfit(const Json& value, const Json& schema) {
  const bool is_whole = value.is_number() && std::floor(value.as_double()) == value.as_double();
  std::string_view expected = schema["type"].as_string();
  bool fits = expected.empty();
  if (schema["x-kubernetes-int-or-string"].as_bool()) {
    expected = "integer or string";
    fits = is_whole || value.is_string();
  }
  for (const auto& [type, has_it] : {std::pair{"array", value.is_array()},
                                     {"boolean", value.is_bool()},
                                     {"integer", is_whole},
                                     {"number", value.is_number()},
                                     {"object", value.is_object()},
                                     {"string", value.is_string()}}) {
    fits = fits || (has_it && expected == type);
  }
  return fits ? "" : concat("expected the type ", expected, ", found ", truncate(value.dump(), 64));
}

std::string number_misfit(const Json& value, const Json& schema) {
  const double number = value.as_double();
  const auto expected = [&](std::string_view relation, std::string_view keyword) {
    return concat("expected ", relation, " ", schema[keyword].dump(), ", found ", value.dump());
  };
  if (const Json& least = schema["minimum"]; least.is_number()) {
    if (schema["exclusiveMinimum"].as_bool() && number <= least.as_double())
      return expected("more than", "minimum");
    if (number < least.as_double()) return expected("at least", "minimum");
  }
  if (const Json& most = schema["maximum"]; most.is_number()) {
    if (schema["exclusiveMaximum"].as_bool() && number >= most.as_double())
      return expected("less than", "maximum");
    if (number > most.as_double()) return expected("at most", "maximum");
  }
  // The API server allows for rounding when it divides fractions, so only integers are checked.
  const std::int64_t factor = schema["multipleOf"].is_int() ? schema["multipleOf"].as_int() : 0;
  if (factor > 0 && value.is_int() && value.as_int() % factor != 0)
    return expected("a multiple of", "multipleOf");
  return {};
}

// `measure` is "Length", "Items" or "Properties".
std::string size_misfit(std::int64_t size, const Json& schema, std::string_view measure) {
  const std::string least = concat("min", measure);
  const std::string most = concat("max", measure);
  if (size >= schema[least].as_int(size) && size <= schema[most].as_int(size)) return {};
  const std::string& broken = size < schema[least].as_int(size) ? least : most;
  return concat(broken, " is ", schema[broken].dump(), ", found ", size);
}

// Returns what is wrong with the value itself, apart from its members and items, or an empty string.
std::string own_misfit(const Json& value, const Json& schema) {
  if (std::string cause = type_misfit(value, schema); !cause.empty()) return cause;
  if (const Json& choices = schema["enum"];
      !choices.empty() && std::ranges::count(choices.items(), value) == 0)
    return concat("expected one of ", truncate(choices.dump(), 256), ", found ", truncate(value.dump(), 64));
  if (value.is_number()) return number_misfit(value, schema);
  if (value.is_array()) return size_misfit(std::ssize(value.items()), schema, "Items");
  if (value.is_string()) {
    const auto begins_character = [](char byte) { return (static_cast<unsigned char>(byte) >> 6U) != 2; };
    return size_misfit(std::ranges::count_if(value.as_string(), begins_character), schema, "Length");
  }
  if (!value.is_object()) return {};
  for (const Json& name : schema["required"].items()) {
    if (!value.contains(name.as_string())) return concat("the required field ", name.dump(), " is missing");
  }
  return size_misfit(std::ssize(value.members()), schema, "Properties");
}

// Says which fields an object may have that its schema does not list.
enum class Unlisted : std::uint8_t {
  None,
  Here,        ///< The object is an item of a list that preserves unknown fields.
  Everywhere,  ///< The API server prunes nothing by this schema.
};

std::optional<Mistake> misfit(const Json& value, const Json& schema, Unlisted allowed);

std::optional<Mistake> below(std::string key, std::optional<Mistake> mistake) {
  if (mistake) mistake->path.insert(mistake->path.begin(), std::move(key));
  return mistake;
}

std::optional<Mistake> misfit_of_parts(const Json& value, const Json& schema, Unlisted allowed) {
  if (allowed == Unlisted::None && schema["x-kubernetes-preserve-unknown-fields"].as_bool())
    allowed = Unlisted::Here;
  for (std::size_t i = 0; i < value.items().size(); ++i) {
    if (auto found = misfit(value.item(i), schema["items"], allowed))
      return below(concat(i), std::move(found));
  }
  for (const auto& [key, member] : value.members()) {
    const bool is_listed = schema["properties"].contains(key);
    const Json& inner = is_listed ? schema["properties"][key] : schema["additionalProperties"];
    const bool is_open = allowed == Unlisted::Everywhere || is_resource_field(schema, key);
    if (!is_listed && !inner.is_object() && !inner.as_bool() && !is_open && allowed == Unlisted::None)
      return Mistake{{key}, "the schema has no such field"};
    if (auto found = misfit(member, inner, is_open ? Unlisted::Everywhere : Unlisted::None))
      return below(key, std::move(found));
  }
  return std::nullopt;
}

std::optional<Mistake> misfit(const Json& value, const Json& schema, Unlisted allowed) {
  if (!schema.is_object() || (value.is_null() && schema["nullable"].as_bool())) return std::nullopt;
  if (std::string cause = own_misfit(value, schema); !cause.empty()) return Mistake{{}, std::move(cause)};
  if (value.is_null()) return std::nullopt;
  for (const Json& part : schema["allOf"].items()) {
    if (auto found = misfit(value, part, Unlisted::Everywhere)) return found;
  }
  // A choice may seem to fit only because its pattern is not checked, so several may fit a `oneOf`.
  const auto fits = [&](const Json& choice) { return !misfit(value, choice, Unlisted::Everywhere); };
  for (const std::string_view keyword : {"anyOf", "oneOf"}) {
    if (!schema[keyword].empty() && std::ranges::none_of(schema[keyword].items(), fits))
      return Mistake{{}, concat("it fits no schema of ", keyword)};
  }
  return misfit_of_parts(value, schema, allowed);
}

}  // namespace

std::optional<Mistake> misfit_of_default(const Json& value, const Json& schema, bool is_metadata) {
  return misfit(value, schema, is_metadata ? Unlisted::Everywhere : Unlisted::None);
}

bool is_resource_field(const Json& schema, std::string_view key) {
  return schema["x-kubernetes-embedded-resource"].as_bool() &&
         (key == "apiVersion" || key == "kind" || key == "metadata");
}

}  // namespace davit::crds
