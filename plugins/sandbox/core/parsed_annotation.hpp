#pragma once

#include <davit/json.hpp>
#include <davit/text.hpp>

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

namespace sandbox {

/// An annotation that is absent, is malformed, or has a value. At most one of the two members is set.
template <class Value>
struct ParsedAnnotation {
  [[nodiscard]] bool is_malformed() const { return !problem.empty(); }

  std::optional<Value> value;
  /// A message for the user, which names the annotation and says what it must be.
  std::string problem;
};

/// Parses the annotation `key` of an object. `parse` returns nothing for a malformed value, and `expected`
/// then completes the sentence "It must be ...".
template <class Value>
ParsedAnnotation<Value> parse_annotation(const davit::Json& object, std::string_view key,
                                         std::optional<Value> (*parse)(std::string_view),
                                         std::string_view expected) {
  constexpr std::size_t max_shown_bytes = 64;
  const davit::Json& text = object["metadata"]["annotations"][key];
  if (text.is_null()) return {};
  if (auto value = parse(text.as_string())) return {.value = value};
  return {.problem = davit::concat("The annotation ", key, " is ",
                                   davit::quote(davit::truncate(text.as_string(), max_shown_bytes)),
                                   ", which turns its feature off. It must be ", expected)};
}

}  // namespace sandbox
