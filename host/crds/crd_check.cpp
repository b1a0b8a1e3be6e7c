#include "crds/crd_check.hpp"

#include "config/schema_validator.hpp"
#include "crds/default_fit.hpp"

#include <davit/text.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

namespace davit::crds {
namespace {

using Path = std::vector<std::string>;

// The keywords of JSONSchemaProps in apiextensions.k8s.io/v1 whose values have one type.
struct KeywordGroup {
  std::string_view names;
  std::string_view expected;
  bool (*accepts)(const Json& value);
};

constexpr std::array<KeywordGroup, 9> keyword_groups{{
    {"default example", "", [](const Json&) { return true; }},
    {"description format pattern title type x-kubernetes-list-type x-kubernetes-map-type", "a string",
     [](const Json& v) { return v.is_string(); }},
    {"exclusiveMaximum exclusiveMinimum nullable uniqueItems x-kubernetes-embedded-resource "
     "x-kubernetes-int-or-string x-kubernetes-preserve-unknown-fields",
     "true or false", [](const Json& v) { return v.is_bool(); }},
    {"maximum minimum multipleOf", "a number", [](const Json& v) { return v.is_number(); }},
    {"maxItems maxLength maxProperties minItems minLength minProperties", "an integer",
     [](const Json& v) { return v.is_number() && std::trunc(v.as_double()) == v.as_double(); }},
    {"required x-kubernetes-list-map-keys", "a list of strings",
     [](const Json& v) { return v.is_array() && std::ranges::all_of(v.items(), &Json::is_string); }},
    {"allOf anyOf enum oneOf x-kubernetes-validations", "a list", [](const Json& v) { return v.is_array(); }},
    {"externalDocs items not properties", "a mapping", [](const Json& v) { return v.is_object(); }},
    {"additionalProperties", "a mapping, true or false",
     [](const Json& v) { return v.is_object() || v.is_bool(); }},
}};

// JSONSchemaProps has these too, but the API server rejects a CRD that gives one a value.
constexpr std::string_view forbidden_keywords =
    "$ref $schema additionalItems definitions dependencies id patternProperties";
constexpr std::string_view schema_types = "array boolean integer number object string";

bool is_among(std::string_view word, std::string_view words) {
  return std::ranges::count(split(words, ' '), word) > 0;
}

Path operator/(Path path, std::string_view key) {
  path.emplace_back(key);
  return path;
}

std::string unknown(std::string_view what, std::string_view word,
                    const std::vector<std::string_view>& known) {
  return concat("unknown ", what, " ", quote(truncate(word, 64)), "; the nearest valid one is ",
                quote(config::nearest_word(word, known)));
}

class CrdChecker {
 public:
  std::vector<Mistake> take() { return std::move(mistakes_); }

  void check_name(const Json& crd) {
    const std::string name =
        concat(crd["spec"]["names"]["plural"].as_string(), ".", crd["spec"]["group"].as_string());
    if (crd["metadata"]["name"] != name)
      mistakes_.push_back(
          {{"metadata", "name"}, concat("expected ", quote(name), ", which is PLURAL.GROUP")});
  }

  void check_spec(const Json& spec, const Path& path) {
    check_names(spec, path, "conversion group names preserveUnknownFields scope versions");
    check_names(spec["names"], path / "names", "categories kind listKind plural shortNames singular");
    for (std::size_t i = 0; i < spec["versions"].items().size(); ++i)
      check_version(spec["versions"].item(i), path / "versions" / concat(i));
  }

 private:
  void check_root(const Json& schema, const Path& path) {
    // The root is a resource, with the same implicit fields as an embedded one.
    Json root = schema;
    if (root.is_object() && root["x-kubernetes-embedded-resource"].is_null())
      root.set("x-kubernetes-embedded-resource", true);
    const std::size_t before = mistakes_.size();
    check_schema(root, path, false);
    if (mistakes_.size() == before) check_types_below(root, path);
  }

  // The schemas inside allOf, anyOf, oneOf and not need no type, so this does not look at them.
  void check_types_below(const Json& schema, const Path& path) {
    const auto check = [&](const Json& inner, const Path& its_path) {
      if (!inner.is_object()) return;
      if (inner["type"].as_string().empty() && !inner["x-kubernetes-int-or-string"].as_bool() &&
          !inner["x-kubernetes-preserve-unknown-fields"].as_bool()) {
        mistakes_.push_back({its_path, "a type is required, or x-kubernetes-preserve-unknown-fields"});
      }
      check_types_below(inner, its_path);
    };
    for (const auto& [name, property] : schema["properties"].members())
      check(property, path / "properties" / name);
    for (const std::string_view keyword : {"additionalProperties", "items"})
      check(schema[keyword], path / keyword);
  }

  void check_version(const Json& version, const Path& path) {
    check_names(version, path,
                "additionalPrinterColumns deprecated deprecationWarning name schema selectableFields served "
                "storage subresources");
    check_names_of_items(version, path, "additionalPrinterColumns",
                         "description format jsonPath name priority type");
    check_names_of_items(version, path, "selectableFields", "jsonPath");
    check_names(version["subresources"], path / "subresources", "scale status");
    check_names(version["subresources"]["scale"], path / "subresources" / "scale",
                "labelSelectorPath specReplicasPath statusReplicasPath");
    check_names(version["schema"], path / "schema", "openAPIV3Schema");
    check_root(version["schema"]["openAPIV3Schema"], path / "schema" / "openAPIV3Schema");
  }

  void check_names(const Json& object, const Path& path, std::string_view known) {
    for (const auto& [key, value] : object.members()) {
      if (!is_among(key, known)) mistakes_.push_back({path / key, unknown("field", key, split(known, ' '))});
    }
  }

  void check_names_of_items(const Json& parent, const Path& path, std::string_view list,
                            std::string_view known) {
    for (std::size_t i = 0; i < parent[list].items().size(); ++i)
      check_names(parent[list].item(i), path / list / concat(i), known);
  }

  // Returns what is wrong with a keyword or its value, or an empty string. The API server takes null for
  // absent.
  static std::string fault_of_keyword(std::string_view name, const Json& value) {
    if (is_among(name, forbidden_keywords)) {
      const bool is_unset = value.is_null() || (value.is_string() && value.as_string().empty()) ||
                            (value.is_object() && value.empty());
      return is_unset ? "" : "a CRD may not use this keyword";
    }
    if (name == "type" && !value.as_string().empty() && !is_among(value.as_string(), schema_types))
      return unknown("type", value.as_string(), split(schema_types, ' '));
    std::vector<std::string_view> known;
    for (const KeywordGroup& group : keyword_groups) {
      if (is_among(name, group.names)) {
        if (value.is_null() || group.accepts(value)) return {};
        return concat("expected ", group.expected, ", found ", truncate(value.dump(), 64));
      }
      for (const std::string_view other : split(group.names, ' ')) known.push_back(other);
    }
    return unknown("keyword", name, known);
  }

  void check_schema(const Json& schema, const Path& path, bool in_metadata) {
    if (schema.is_null()) return;
    if (!schema.is_object()) {
      mistakes_.push_back({path, concat("expected a schema, found ", truncate(schema.dump(), 64))});
      return;
    }
    const std::size_t before = mistakes_.size();
    for (const auto& [name, value] : schema.members()) {
      if (std::string cause = fault_of_keyword(name, value); !cause.empty())
        mistakes_.push_back({path / name, std::move(cause)});
    }
    check_names(schema["externalDocs"], path / "externalDocs", "description url");
    check_names_of_items(schema, path, "x-kubernetes-validations",
                         "fieldPath message messageExpression optionalOldSelf reason rule");
    check_inner_schemas(schema, path, in_metadata);

    // A default is compared only with a schema that is itself right, so that one mistake is reported once.
    if (mistakes_.size() > before || schema["default"].is_null()) return;
    if (auto found = misfit_of_default(schema["default"], schema, in_metadata)) {
      const Path outer = path / "default";
      found->path.insert(found->path.begin(), outer.begin(), outer.end());
      mistakes_.push_back(std::move(*found));
    }
  }

  void check_inner_schemas(const Json& schema, const Path& path, bool in_metadata) {
    for (const auto& [name, property] : schema["properties"].members()) {
      check_schema(property, path / "properties" / name, in_metadata || is_resource_field(schema, name));
    }
    for (const std::string_view keyword : {"additionalProperties", "items", "not"}) {
      if (schema[keyword].is_object()) check_schema(schema[keyword], path / keyword, in_metadata);
    }
    for (const std::string_view keyword : {"allOf", "anyOf", "oneOf"}) {
      for (std::size_t i = 0; i < schema[keyword].items().size(); ++i)
        check_schema(schema[keyword].item(i), path / keyword / concat(i), in_metadata);
    }
  }

  std::vector<Mistake> mistakes_;
};

}  // namespace

std::string Mistake::to_string() const {
  std::string text;
  for (const std::string& key : path) {
    const bool is_index = !key.empty() && key.find_first_not_of("0123456789") == std::string::npos;
    text = is_index ? concat(text, "[", key, "]") : config::child_key(text, key);
  }
  return concat(text, text.empty() ? "" : ": ", cause);
}

std::vector<Mistake> mistakes_in_crd(const Json& crd) {
  CrdChecker checker;
  checker.check_name(crd);
  checker.check_spec(crd["spec"], {"spec"});
  return checker.take();
}

}  // namespace davit::crds
