#include "gen/schema_reader.hpp"

#include "config/yaml_input.hpp"
#include "gen/built_ins.hpp"

#include <davit/kind.hpp>
#include <davit/text.hpp>
#include <davit/values.hpp>

#include <algorithm>

namespace davit::gen {
namespace {

using config::Node;

constexpr std::string_view json_type = "::davit::Json";
constexpr std::string_view string_type = "::davit::String";
constexpr std::string_view quantity_type = "::davit::Value<::davit::Quantity>";
constexpr std::string_view object_meta_type = "::davit::k8s::meta_v1::ObjectMeta";
constexpr std::string_view meta_prefix = "io.k8s.apimachinery.pkg.apis.meta.v1.";

// controller-gen marks a quantity only by a pattern that has these suffixes.
constexpr std::string_view quantity_pattern = "[KMGTPE]i";

// Returns the type of a definition whose schema does not say all about it.
std::string_view well_known_scalar(std::string_view name) {
  if (name == "io.k8s.apimachinery.pkg.api.resource.Quantity") return quantity_type;
  if (name == "io.k8s.apimachinery.pkg.apis.meta.v1.MicroTime") return "::davit::MicroTime";
  return {};
}

// The operator layer takes and returns these types, so every header must use the SDK's own.
bool is_shared_with_sdk(std::string_view name) {
  return name == concat(meta_prefix, "ObjectMeta") || name == concat(meta_prefix, "LabelSelector");
}

std::optional<std::string> enum_type(const Place& schema) {
  std::vector<std::string> choices;
  for (const Node& choice : schema["enum"].node.items) {
    if (choice.kind == Node::Kind::Null) continue;
    if (choice.text.size() > EnumValue::max_size || choice.text.find('\0') != std::string::npos) return {};
    choices.push_back(string_literal(choice.text));
  }
  // A compiler limits how many values one expression can compare.
  constexpr std::size_t max_choices = 200;
  if (choices.empty() || choices.size() > max_choices) return {};
  return concat("::davit::Enum<", join(choices, ", "), ">");
}

std::string text_type(const Place& schema, bool is_setting) {
  const std::string& format = schema["format"].node.text;
  if (format == "byte") return "::davit::Bytes";
  if (format == "date-time") return "::davit::Value<::davit::Time>";
  if (format == "quantity" && is_setting) return std::string(quantity_type);
  // The API server takes more spellings of a duration than `parse_duration` does.
  if (format == "duration" && is_setting) return "::davit::Value<::std::chrono::nanoseconds>";
  return enum_type(schema).value_or(std::string(string_type));
}

std::optional<std::string> scalar_type(const Place& schema, bool is_setting) {
  const std::string& type = schema["type"].node.text;
  const std::string& format = schema["format"].node.text;
  if (schema["x-kubernetes-int-or-string"].is_true() || format == "int-or-string") {
    const bool is_quantity = schema["pattern"].node.text.find(quantity_pattern) != std::string::npos;
    return std::string(is_quantity ? quantity_type : "::davit::IntOrString");
  }
  if (type == "string") return text_type(schema, is_setting);
  if (type == "boolean") return "::davit::Value<bool>";
  if (type == "number") return "::davit::Value<double>";
  if (type == "integer") return concat("::davit::Value<::std::int", format == "int32" ? 32 : 64, "_t>");
  return {};
}

// A name that needs no change keeps its spelling, whatever other names would become.
void name_members(Struct& added) {
  Identifiers taken{"has_value", "list_members"};
  if (added.kind) taken.insert({"kind", "crd", "has_status_subresource", "Spec", "Status"});
  if (!added.settings_schema.empty()) taken.insert("schema");
  for (const bool as_they_are : {true, false}) {
    for (Member& member : added.members) {
      const std::string wanted =
          member.holds_unnamed_fields ? "other_fields_" : identifier_for(member.json_name);
      if (!member.identifier.empty() ||
          (as_they_are && (wanted != member.json_name || taken.contains(wanted))))
        continue;
      member.identifier = unique_identifier(taken, wanted);
    }
  }
}

}  // namespace

Place Place::operator[](std::string_view key) const {
  if (exists() && node.kind != Node::Kind::Mapping) refuse(concat("expected a mapping with the key ", key));
  return {node[key], file};
}

bool Place::is_true() const {
  return node.plain && config::type_scalar(node.text) == Json(true);
}

const std::string& Place::required_text(std::string_view key) const {
  const std::string& text = (*this)[key].node.text;
  if (text.empty()) refuse(concat(key, " is required"));
  return text;
}

void Place::refuse(std::string_view cause) const {
  throw config::invalid(file, node.line, cause);
}

SchemaReader::Naming SchemaReader::Naming::nested(std::string_view suffix) const {
  return {package, concat(name, suffix), source, depth + 1};
}

void SchemaReader::define(const std::string& name, const Place& schema) {
  definitions_.try_emplace(name, Definition{schema});
}

void SchemaReader::define_kind(const std::string& name, KindFacts facts) {
  definitions_.at(name).kind = std::move(facts);
}

void SchemaReader::read_defined(const std::string& name) {
  choose_defined(name, definitions_.at(name), 0);
}

void SchemaReader::reserve_name(const KindFacts& facts) {
  const std::string package = identifier_for(version_of(facts.api_version));
  if (names_by_package_[package].insert(identifier_for(facts.name)).second)
    reserved_.emplace(package, identifier_for(facts.name));
}

void SchemaReader::read_crd_version(const Place& schema, const KindFacts& facts) {
  add_struct(schema, {identifier_for(version_of(facts.api_version)), facts.name}, {.kind = facts});
}

void SchemaReader::read_settings(const Place& schema, std::string schema_json) {
  add_struct(schema, {.name = "Settings", .source = Source::Settings},
             {.settings_schema = std::move(schema_json)});
}

SchemaReader::Chosen SchemaReader::choose(const Place& schema, const Naming& naming) {
  if (naming.depth > max_depth) schema.refuse(concat("the schema is nested more than ", max_depth, " deep"));
  // OpenAPI ignores the keywords beside a $ref, so Kubernetes puts a reference inside allOf.
  const auto& all_of = schema["allOf"].node.items;
  const Place reference =
      (all_of.size() == 1 && !schema["$ref"].exists() ? Place{all_of[0], schema.file} : schema)["$ref"];
  const std::string& type = schema["type"].node.text;
  Chosen chosen;
  if (reference.exists()) {
    chosen = choose_defined(reference, naming.depth + 1);
  } else if (auto scalar = scalar_type(schema, naming.source == Source::Settings)) {
    chosen.type = std::move(*scalar);
  } else if (type == "array") {
    const std::string& list_type = schema["x-kubernetes-list-type"].node.text;
    chosen = {.type = concat("::std::vector<", choose_item(schema["items"], naming.nested("")), ">"),
              .is_collection = true,
              .is_atomic = list_type != "map" && list_type != "set"};
  } else if (type == "object" || !schema["type"].exists()) {
    chosen = choose_object(schema, naming);
  } else {
    schema["type"].refuse(concat("the type ", quote(truncate(type, 64)),
                                 " is not one of array, boolean, integer, number, object and string"));
  }
  if (const Place map_type = schema["x-kubernetes-map-type"]; map_type.exists())
    chosen.is_atomic = map_type.node.text == "atomic";
  return chosen;
}

SchemaReader::Chosen SchemaReader::choose_defined(const Place& reference, int depth) {
  constexpr std::string_view prefix = "#/components/schemas/";
  const std::string& target = reference.node.text;
  if (const BuiltIn* const built_in = find_built_in(target)) {
    const bool is_atomic = built_in->schema()["x-kubernetes-map-type"] == "atomic";
    return {.type = built_in->cpp_type(), .is_struct = !built_in->package.empty(), .is_atomic = is_atomic};
  }
  const auto found =
      target.starts_with(prefix) ? definitions_.find(target.substr(prefix.size())) : definitions_.end();
  if (found == definitions_.end())
    reference.refuse(concat("$ref names no schema: ", quote(truncate(target, 200))));
  return choose_defined(found->first, found->second, depth);
}

SchemaReader::Chosen SchemaReader::choose_defined(const std::string& name, Definition& definition,
                                                  int depth) {
  if (definition.chosen) return *definition.chosen;
  if (const std::string_view scalar = well_known_scalar(name); !scalar.empty()) return {std::string(scalar)};

  // A name such as io.k8s.api.apps.v1.Deployment ends with the group's first word, the version and the type.
  const auto parts = split(name, '.');
  const std::size_t count = parts.size();
  const Naming naming{count < 3 ? "" : identifier_for(concat(parts[count - 3], "_", parts[count - 2])),
                      count == 0 ? "" : std::string(parts.back()),
                      name.starts_with("io.k8s.api") ? Source::BuiltIn : Source::Custom, depth};
  if (model_.sdk_package.empty() && is_shared_with_sdk(name)) {
    return {.type = concat("::davit::k8s::meta_v1::", naming.name),
            .is_struct = true,
            .is_atomic = definition.schema["x-kubernetes-map-type"].node.text == "atomic"};
  }
  // A struct cannot contain itself, so a member that leads back to this definition is left as JSON.
  definition.chosen = {std::string(json_type)};
  definition.chosen = definition.kind ? add_struct(definition.schema, naming, {.kind = definition.kind})
                                      : choose(definition.schema, naming);
  return *definition.chosen;
}

SchemaReader::Chosen SchemaReader::choose_object(const Place& schema, const Naming& naming) {
  const Place values = schema["additionalProperties"];
  if (schema["properties"].exists()) return add_struct(schema, naming, {});
  if (values.node.kind != Node::Kind::Mapping) return {std::string(json_type)};
  return {.type = concat("::davit::Map<", choose_item(values, naming.nested("")), ">"),
          .is_collection = true};
}

std::string SchemaReader::choose_item(const Place& schema, const Naming& naming) {
  // An unset item is left out, so only JSON can hold one that is null.
  if (schema["nullable"].is_true()) return std::string(json_type);
  const std::string type = choose(schema, naming).type;
  return type == string_type ? "::std::string" : type;
}

SchemaReader::Chosen SchemaReader::add_struct(const Place& schema, const Naming& naming, Struct added) {
  added.package = naming.package;
  added.identifier = identifier_for(naming.name);
  const bool is_reserved = added.kind && reserved_.erase({naming.package, added.identifier}) > 0;
  if (!is_reserved) added.identifier = unique_identifier(names_by_package_[naming.package], added.identifier);
  // The descriptions of built-in types are long, and `kubectl explain` shows them.
  if (naming.source != Source::BuiltIn) added.description = schema["description"].node.text;
  add_properties(schema, naming, added);

  const auto lacks = [&](std::string_view name) {
    return std::ranges::find(added.members, name, &Member::json_name) == added.members.end();
  };
  if (added.kind || schema["x-kubernetes-embedded-resource"].is_true()) {
    added.members.push_back(
        {.json_name = "metadata", .type = std::string(object_meta_type), .is_struct = true});
    for (const char* const name : {"apiVersion", "kind"}) {
      if (!added.kind && lacks(name))
        added.members.push_back({.json_name = name, .type = std::string(string_type)});
    }
  }
  std::ranges::sort(added.members, {}, &Member::json_name);
  const Place others = schema["additionalProperties"];
  if (!schema.exists() || schema["x-kubernetes-preserve-unknown-fields"].is_true() || others.is_true() ||
      others.node.kind == Node::Kind::Mapping) {
    added.members.push_back({.type = std::string(json_type),
                             .description = "The fields that the schema allows and does not name.",
                             .holds_unnamed_fields = true});
  }
  name_members(added);

  const std::string type =
      concat("::", model_.scope, "::", added.package, added.package.empty() ? "" : "::", added.identifier);
  model_.structs.push_back(std::move(added));
  return {.type = type, .is_struct = true};
}

void SchemaReader::add_properties(const Place& schema, const Naming& naming, Struct& added) {
  const Place properties = schema["properties"];
  if (properties.exists() && properties.node.kind != Node::Kind::Mapping)
    properties.refuse("properties must be a mapping");
  const auto& required = schema["required"].node.items;
  const bool has_metadata = added.kind || schema["x-kubernetes-embedded-resource"].is_true();
  for (const Node::Entry& entry : properties.node.entries) {
    const Place property{entry.value, schema.file};
    if (entry.key.find('\0') != std::string::npos)
      property.refuse("the name of a property has a NUL character");
    if (added.kind && (entry.key == "apiVersion" || entry.key == "kind")) continue;
    // The SDK's own ObjectMeta is generated from this reference.
    if (has_metadata && entry.key == "metadata" && model_.sdk_package.empty()) continue;
    Chosen chosen = choose(property, naming.nested(capitalised(entry.key)));
    if (has_metadata && entry.key == "metadata") continue;
    // For a built-in type, the API server does not tell an empty list from an absent one.
    const bool is_custom = naming.source != Source::BuiltIn;
    const bool is_required = std::ranges::find(required, entry.key, &Node::text) != required.end();
    added.members.push_back({.json_name = entry.key,
                             .type = std::move(chosen.type),
                             .description = is_custom ? property["description"].node.text : "",
                             .is_struct = chosen.is_struct,
                             .is_sent_when_empty = is_custom && is_required && chosen.is_collection,
                             .is_atomic = chosen.is_atomic});
  }
}

}  // namespace davit::gen
