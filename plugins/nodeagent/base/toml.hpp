#pragma once

#include "nodeagent/base/names.hpp"

#include <toml++/toml.h>

#include <algorithm>

namespace nodeagent {

/// Throws `Code::Failed` with the line, and without the parser's own message, which quotes the text.
inline toml::table parse_toml(std::string_view text) {
  // The parser limits the nesting of values, but follows a dotted key until the stack ends.
  constexpr int max_dots = 1000;
  for (int number = 1; const std::string_view line : davit::split(text, '\n')) {
    if (std::ranges::count(line, '.') > max_dots)
      throw Error(Code::Failed, concat("line ", number, " has more than ", max_dots, " dots"));
    ++number;
  }
  try {
    return toml::parse(text);
  } catch (const toml::parse_error& error) {
    throw Error(Code::Failed, concat("line ", error.source().begin.line, " is not valid TOML"));
  }
}

}  // namespace nodeagent
