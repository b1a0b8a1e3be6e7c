#include "config/schema.hpp"

#include "config/schema_validator.hpp"
#include "config/secrets.hpp"

#include <davit/error.hpp>
#include <davit/text.hpp>

#include <algorithm>
#include <array>

namespace davit::config {
namespace {

bool is_listed(std::string_view word, std::string_view words) {
  const auto listed = split(words, ' ');
  return std::ranges::find(listed, word) != listed.end();
}

bool is_text(const Json& value) {
  return value.is_string();
}

bool is_count(const Json& value) {
  return value.as_int(-1) >= 0;
}

bool is_number(const Json& value) {
  return value.is_number();
}

struct Keyword {
  std::string_view name;
  std::string_view types;  // The types that the keyword applies to. If this is empty, it applies to all.
  bool (*accepts)(const Json& value);
};

constexpr std::array<Keyword, 17> keywords{{
    {"$schema", "", is_text},
    {"title", "", is_text},
    {"description", "", is_text},
    {"default", "", [](const Json&) { return true; }},
    {"type", "",
     [](const Json& v) { return is_listed(v.as_string(), "object array string integer number boolean"); }},
    {"properties", "object", [](const Json& v) { return v.is_object(); }},
    {"additionalProperties", "object", [](const Json& v) { return v.is_object() || v.is_bool(); }},
    {"required", "object",
     [](const Json& v) { return v.is_array() && std::ranges::all_of(v.items(), is_text); }},
    {"items", "array", [](const Json& v) { return v.is_object(); }},
    {"minItems", "array", is_count},
    {"maxItems", "array", is_count},
    {"enum", "string integer number boolean", [](const Json& v) { return !v.items().empty(); }},
    {"minimum", "integer number", is_number},
    {"maximum", "integer number", is_number},
    {"minLength", "string", is_count},
    {"maxLength", "string", is_count},
    {"format", "string", [](const Json& v) { return is_known_format(v.as_string()); }},
}};

void check(const Json& schema, const std::string& key) {
  const auto invalid = [&](std::string_view cause) {
    return Error(Code::Invalid, concat("invalid config schema", key.empty() ? "" : " at ", key, ": ", cause));
  };
  if (!schema.is_object()) throw invalid("the schema is not an object");
  for (const auto& [name, value] : schema.members()) {
    const auto* keyword = std::ranges::find(keywords, name, &Keyword::name);
    if (keyword == keywords.end()) throw invalid(concat("the keyword ", quote(name), " is not supported"));
    if (!keyword->accepts(value))
      throw invalid(concat(quote(name), " cannot be ", truncate(value.dump(), 64)));
    if (!keyword->types.empty() && !is_listed(schema["type"].as_string(), keyword->types)) {
      throw invalid(concat(quote(name), " needs the type ", join(split(keyword->types, ' '), " or ")));
    }
  }
  for (const Json& name : schema["required"].items()) {
    if (!schema["properties"].contains(name.as_string())) {
      throw invalid(concat(name.dump(), " is required but is not among the properties"));
    }
  }

  for (const auto& [name, property] : schema["properties"].members()) check(property, child_key(key, name));
  if (schema["additionalProperties"].is_object())
    check(schema["additionalProperties"], child_key(key, "NAME"));
  if (schema.contains("items")) check(schema["items"], key + "[]");

  if (schema["default"].is_null()) return;
  // The host watches only the files that the config names.
  if (holds_secret(schema) && !secret_files(schema["default"], "/").empty())
    throw invalid("the default of a secret cannot name a file");
  SchemaValidator validator("/");
  validator.read_default(schema, key, 0);
  if (!validator.problems().empty())
    throw invalid(concat("its default is invalid: ", validator.problems().front().cause));
}

std::string type_name(const Json& schema) {
  if (schema.contains("enum")) {
    std::vector<std::string> choices;
    for (const Json& choice : schema["enum"].items()) choices.emplace_back(choice.as_string(choice.dump()));
    return join(choices, " | ");
  }
  if (schema["type"] == "array") return concat("list of ", type_name(schema["items"]));
  if (schema["additionalProperties"].is_object())
    return concat("map of ", type_name(schema["additionalProperties"]));
  return std::string(schema["format"].as_string(schema["type"].as_string("any")));
}

void add_rows(const Json& schema, const std::string& key, std::vector<Setting>& rows) {
  const auto required = schema["required"].items();
  for (const auto& [name, property] : schema["properties"].members()) {
    const std::string child = child_key(key, name);
    // An object with properties gets no row of its own, since its properties do.
    if (property["properties"].empty()) {
      const Json shown =
          with_secrets_replaced(property["default"], property, [](const auto&) { return "(hidden)"; });
      std::string fallback = property.contains("default") ? shown.dump() : "";
      if (std::ranges::find(required, Json(name)) != required.end()) fallback = "required";
      rows.push_back(
          {child, type_name(property), fallback, std::string(property["description"].as_string())});
    }
    add_rows(property, child, rows);
  }
  if (schema["additionalProperties"].is_object())
    add_rows(schema["additionalProperties"], child_key(key, "NAME"), rows);
  if (schema.contains("items")) add_rows(schema["items"], key + "[]", rows);
}

}  // namespace

void check_schema(const Json& schema) {
  check(schema, "");
  if (schema["type"] != "object")
    throw Error(Code::Invalid, "invalid config schema: its type must be \"object\"");
}

std::vector<Setting> describe(const Json& schema) {
  std::vector<Setting> rows;
  add_rows(schema, "", rows);
  return rows;
}

}  // namespace davit::config
