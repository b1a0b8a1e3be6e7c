#include "crds/default_fit.hpp"

#include "crds/value_rules.hpp"

#include <davit/text.hpp>

#include <algorithm>

namespace davit::crds {
namespace {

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
    const Json& inner = schema_of_field(schema, key);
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
  if (const std::string rule = broken_rule(value, schema); !rule.empty())
    return Mistake{{}, concat(rule, ", found ", truncate(value.dump(), 64))};
  if (value.is_null()) return std::nullopt;
  for (const Json& name : schema["required"].items()) {
    if (value.is_object() && !value.contains(name.as_string()))
      return Mistake{{}, concat("the required field ", name.dump(), " is missing")};
  }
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
