#include "cache/watch_spec.hpp"

#include <davit/error.hpp>
#include <davit/json.hpp>
#include <davit/text.hpp>

#include <algorithm>

namespace davit::cache {
namespace {

// Splits a field selector at its commas. A backslash escapes the next character.
std::vector<std::string> field_terms(std::string_view selector) {
  std::vector<std::string> terms(selector.empty() ? 0 : 1);
  for (std::size_t i = 0; i < selector.size(); ++i) {
    if (selector[i] == ',') {
      terms.emplace_back();
    } else {
      terms.back() += selector[selector[i] == '\\' && i + 1 < selector.size() ? ++i : i];
    }
  }
  return terms;
}

// For a field that the JSON omits, the API server compares Go's zero value.
bool field_equals(const Json& object, std::string_view path, std::string_view value) {
  const Json* field = &object;
  for (const std::string_view step : split(path, '.')) field = &(*field)[step];
  if (field->is_null()) return value.empty() || value == "false" || value == "0";
  return field->is_string() ? *field == value : field->dump() == value;
}

}  // namespace

WatchSpec WatchSpec::normalised() const {
  if (api_version.empty() || kind.empty())
    throw Error(Code::Invalid, "a watch needs an apiVersion and a kind");
  WatchSpec spec = *this;
  static_cast<void>(SelectorMatcher(spec));
  spec.labels = Selector::parse(labels).to_string();
  for (const std::string& path : keep) {
    if (path.empty() || std::ranges::any_of(split(path, '.'), &std::string_view::empty)) {
      throw Error(Code::Invalid, concat(quote(path), " is not a path of the form a.b.c"));
    }
  }
  if (metadata_only && !keep.empty())
    throw Error(Code::Invalid, "a metadata-only watch cannot keep other fields");
  std::ranges::sort(spec.keep);
  return spec;
}

json::Transform WatchSpec::transform() const {
  json::Transform transform{api_version, kind};
  if (metadata_only || !keep.empty()) transform.keep.emplace();
  for (const std::string& path : keep) {
    const auto steps = split(path, '.');
    transform.keep->emplace_back(steps.begin(), steps.end());
  }
  return transform;
}

std::string WatchSpec::to_string() const {
  std::string text = concat(kind, " (", api_version, ")");
  if (!ns.empty()) text += concat(" in namespace ", ns);
  if (!labels.empty()) text += concat(" with labels ", labels);
  if (!fields.empty()) text += concat(" with fields ", fields);
  return text;
}

SelectorMatcher::SelectorMatcher(const WatchSpec& spec) : labels_(Selector::parse(spec.labels)) {
  for (const std::string& term : field_terms(spec.fields)) {
    const auto equals = term.find('=');
    if (equals == std::string::npos || equals == 0) {
      throw Error(Code::Invalid, concat("field selector ", quote(spec.fields), ": expected path=value"));
    }
    const bool negated = term[equals - 1] == '!';
    const bool doubled = !negated && term.compare(equals, 2, "==") == 0;
    fields_.push_back(
        {term.substr(0, negated ? equals - 1 : equals), term.substr(equals + (doubled ? 2 : 1)), negated});
  }
}

bool SelectorMatcher::includes(const json::Object& object) const {
  if (!labels_.matches(Selector::Lookup([&](std::string_view key) { return object.label(key); })))
    return false;
  if (fields_.empty()) return true;
  const Json whole = Json::parse(object.text());
  return std::ranges::all_of(fields_, [&](const FieldTerm& term) {
    return field_equals(whole, term.path, term.value) != term.negated;
  });
}

}  // namespace davit::cache
