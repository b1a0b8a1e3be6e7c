#pragma once

#include "nodeagent/base/names.hpp"

#include <toml++/toml.h>

#include <algorithm>

namespace nodeagent {

/// Parses TOML, or throws `Code::Failed` with the line number. The error leaves out the parser's own message,
/// which quotes the file's content.
inline toml::table parse_toml(std::string_view text) {
  // toml++ limits how deeply values nest, but a long dotted key makes it recurse until the stack overflows.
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
