#include "config/schema_validator.hpp"

#include "config/listen.hpp"

#include <davit/error.hpp>
#include <davit/names.hpp>
#include <davit/quantity.hpp>
#include <davit/selector.hpp>
#include <davit/text.hpp>
#include <davit/time.hpp>

#include <algorithm>
#include <array>
#include <numeric>

namespace davit::config {
namespace {

[[noreturn]] void reject(const std::string& cause) {
  throw Error(Code::Invalid, cause);
}

std::string quoted_prefix(std::string_view text) {
  return quote(truncate(text, 64));
}

void expect(bool holds, std::string_view text, std::string_view what) {
  if (!holds) reject(concat(quoted_prefix(text), " is not ", what));
}

struct Format {
  std::string_view name;
  void (*check)(std::string_view text);
};

constexpr std::array<Format, 10> formats{{
    {"date-time", [](std::string_view text) { parse_time(text); }},
    {"dns-label",
     [](std::string_view text) {
       expect(is_dns_label(text), text, "a DNS label: 1 to 63 lower-case letters, digits and inner hyphens");
     }},
    {"dns-subdomain",
     [](std::string_view text) {
       expect(is_dns_subdomain(text), text, "a lower-case DNS name such as cluster.local");
     }},
    {"duration", [](std::string_view text) { parse_duration(text); }},
    {"label-key",
     [](std::string_view text) { expect(is_label_key(text), text, "a label key such as example.com/tier"); }},
    {"label-selector", [](std::string_view text) { Selector::parse(text); }},
    {"label-value",
     [](std::string_view text) {
       expect(is_label_value(text), text, "a label value: at most 63 letters, digits and inner ._-");
     }},
    {"listen-address", [](std::string_view text) { parse_listen(text); }},
    {"path",
     [](std::string_view text) { expect(text.find('\0') == std::string_view::npos, text, "a path"); }},
    {"quantity", [](std::string_view text) { Quantity::parse(text); }},
}};

std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), std::size_t{0});
  for (const char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t i = 1; i < row.size(); ++i) {
      const std::size_t replaced = diagonal + (letter == b[i - 1] ? 0 : 1);
      diagonal = std::exchange(row[i], std::min({replaced, row[i] + 1, row[i - 1] + 1}));
    }
  }
  return row.back();
}

std::string unknown_key(std::string_view key, const Json& properties) {
  if (properties.empty()) return "unknown key; there are no settings here";
  std::vector<std::string_view> valid;
  for (const auto& property : properties.members()) valid.emplace_back(property.key);
  return concat("unknown key; the nearest valid key is ", quote(nearest_word(key, valid)),
                " (expected one of ", join(valid, ", "), ")");
}

[[noreturn]] void reject_type(const Node& node, std::string_view expected) {
  std::string found = "nothing";
  if (node.kind == Node::Kind::Scalar)
    found = concat(node.plain ? "" : "the string ", quoted_prefix(node.text));
  if (node.kind == Node::Kind::Sequence) found = "a list";
  if (node.kind == Node::Kind::Mapping) found = "a mapping";
  reject(concat("expected ", expected, ", found ", found));
}

Json typed_scalar(const Node& node, const Json& type) {
  if (type == "string") {
    if (node.kind != Node::Kind::Scalar) reject_type(node, "a string");
    return node.text;
  }
  Json value = node.plain ? type_scalar(node.text).value_or(nullptr) : nullptr;
  if (type == "boolean" && !value.is_bool()) reject_type(node, "true or false");
  if (type == "integer" && !value.is_int()) reject_type(node, "an integer");
  if (type == "number" && !value.is_number()) reject_type(node, "a number");
  return value;
}

bool less(const Json& a, const Json& b) {
  return a.is_int() && b.is_int() ? a.as_int() < b.as_int() : a.as_double() < b.as_double();
}

void check_range(const Json& value, const Json& least, const Json& most, std::string_view unit) {
  const auto reject_beyond = [&](std::string_view side, const Json& bound) {
    reject(concat("expected ", side, bound.dump(), unit, unit.empty() || bound == Json(1) ? "" : "s",
                  ", found ", value.dump()));
  };
  if (!least.is_null() && less(value, least)) reject_beyond("at least ", least);
  if (!most.is_null() && less(most, value)) reject_beyond("at most ", most);
}

void check_choice(const Json& value, const Json& choices) {
  if (choices.is_null() || std::ranges::find(choices.items(), value) != choices.items().end()) return;
  std::vector<std::string> names;
  for (const Json& choice : choices.items()) names.push_back(choice.dump());
  reject(concat("expected ", names.size() > 1 ? "one of " : "", join(names, ", "), ", found ",
                value.is_string() ? quoted_prefix(value.as_string()) : value.dump()));
}

std::ptrdiff_t count_characters(std::string_view text) {
  return std::ranges::count_if(text,
                               [](char byte) { return (static_cast<unsigned char>(byte) & 0xC0U) != 0x80U; });
}

Node to_node(const Json& value, int line) {
  Node node{.line = line};
  if (value.is_array()) {
    node.kind = Node::Kind::Sequence;
    for (const Json& item : value.items()) node.items.push_back(to_node(item, line));
  } else if (value.is_object()) {
    node.kind = Node::Kind::Mapping;
    for (const auto& [key, member] : value.members())
      node.entries.push_back({key, line, to_node(member, line)});
  } else if (!value.is_null()) {
    node.kind = Node::Kind::Scalar;
    node.plain = !value.is_string();
    node.text = node.plain ? value.dump() : value.as_string();
  }
  return node;
}

}  // namespace

Json SchemaValidator::read(const Node& node, const Json& schema, const std::string& key) {
  try {
    if (schema["type"] == "object") return read_object(node, schema, key);
    if (schema["type"] == "array") return read_array(node, schema, key);
    return schema.contains("type") ? read_scalar(node, schema) : read_untyped(node, key);
  } catch (const Error& error) {
    report(node.line, key, error.what());
    return nullptr;
  }
}

Json SchemaValidator::read_default(const Json& schema, const std::string& key, int line) {
  return read(to_node(schema["default"], line), schema, key);
}

void SchemaValidator::report(int line, std::string key, std::string cause) {
  problems_.push_back({line, std::move(key), std::move(cause)});
}

Json SchemaValidator::read_object(const Node& node, const Json& schema, const std::string& key) {
  if (node.kind != Node::Kind::Mapping && node.kind != Node::Kind::Null) reject_type(node, "a mapping");
  const Json& properties = schema["properties"];
  const Json& others = schema["additionalProperties"];
  // Unlike in JSON Schema, an object that lists its properties accepts no others by default, so that misspelt
  // keys are caught.
  const bool open = others.is_object() || others.as_bool(properties.is_null());

  std::vector<Json::Member> members;
  for (const auto& [name, line, value] : node.entries) {
    if (properties.contains(name)) continue;
    if (open) {
      members.emplace_back(name, read(value, others, child_key(key, name)));
    } else {
      report(line, child_key(key, name), unknown_key(name, properties));
    }
  }
  for (const Json& name : schema["required"].items()) {
    if (node[name.as_string()].kind == Node::Kind::Null) {
      report(node.line, child_key(key, name.as_string()), "this key is required");
    }
  }
  for (const auto& [name, property] : properties.members()) {
    const Node& written = node[name];
    Json value = written.kind == Node::Kind::Null ? nullptr : read(written, property, child_key(key, name));
    if (value.is_null()) value = read_absent(property, child_key(key, name), node.line);
    if (!value.is_null()) members.emplace_back(name, std::move(value));
  }
  return Json::object(std::move(members));
}

// An absent object still gets the defaults of its members, unless it has a required member.
Json SchemaValidator::read_absent(const Json& schema, const std::string& key, int line) {
  if (!schema["default"].is_null()) return read_default(schema, key, line);
  if (schema["type"] != "object" || !schema["required"].empty()) return nullptr;
  Json defaults = read_object({.line = line}, schema, key);
  return defaults.empty() ? nullptr : std::move(defaults);
}

Json SchemaValidator::read_array(const Node& node, const Json& schema, const std::string& key) {
  if (node.kind != Node::Kind::Sequence) reject_type(node, "a list");
  Json list = Json::array();
  for (const Node& item : node.items)
    list.push(read(item, schema["items"], concat(key, "[", list.size(), "]")));
  check_range(list.size(), schema["minItems"], schema["maxItems"], " item");
  return list;
}

Json SchemaValidator::read_scalar(const Node& node, const Json& schema) {
  Json value = typed_scalar(node, schema["type"]);
  check_choice(value, schema["enum"]);
  check_range(value, schema["minimum"], schema["maximum"], "");
  check_range(count_characters(node.text), schema["minLength"], schema["maxLength"], " character");

  // If the default is the empty string, that means "unset", and the format is not checked.
  if (node.text.empty() && schema["default"] == node.text) return value;
  const auto* format = std::ranges::find(formats, schema["format"].as_string(), &Format::name);
  if (format != formats.end()) format->check(node.text);
  if (schema["format"] == "path" && !node.text.starts_with('/')) {
    if (node.text.empty()) reject("a path cannot be empty");
    return concat(directory_, directory_.ends_with('/') ? "" : "/",
                  node.text.substr(node.text.starts_with("./") ? 2 : 0));
  }
  return value;
}

Json SchemaValidator::read_untyped(const Node& node, const std::string& key) {
  if (node.kind == Node::Kind::Mapping) return read_object(node, nullptr, key);
  if (node.kind == Node::Kind::Sequence) return read_array(node, nullptr, key);
  if (node.kind == Node::Kind::Null) return nullptr;
  if (!node.plain) return node.text;
  if (auto value = type_scalar(node.text)) return std::move(*value);
  reject("JSON has no infinity or NaN");
}

bool is_known_format(std::string_view name) {
  return std::ranges::find(formats, name, &Format::name) != formats.end();
}

std::string_view nearest_word(std::string_view word, const std::vector<std::string_view>& candidates) {
  const std::string written = lower_case(truncate(word, 64));
  return std::ranges::min(candidates, {}, [&](std::string_view candidate) {
    return edit_distance(written, lower_case(candidate));
  });
}

std::string child_key(std::string_view parent, std::string_view name) {
  const bool simple = !name.empty() && is_label_value(name) && name.find('.') == std::string_view::npos;
  return concat(parent, parent.empty() ? "" : ".", simple ? std::string(name) : quoted_prefix(name));
}

}  // namespace davit::config
