// Enumerators are stored by name. `names` must be in the order of the enumerators.
#pragma once

#include <davit/field.hpp>

#include <algorithm>
#include <string_view>

namespace nodeagent {

template <class Enum, class Names>
Enum read_enum(const davit::Field& field, const Names& names) {
  const auto found = std::ranges::find(names, field.text());
  if (found == names.end()) field.refuse("has an unknown value");
  return static_cast<Enum>(found - names.begin());
}

template <class Enum, class Names>
std::string_view enum_name(Enum value, const Names& names) {
  return names.at(static_cast<std::size_t>(value));
}

}  // namespace nodeagent
