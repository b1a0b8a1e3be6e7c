// Turns text from a schema into parts of C++ source in which it stays text.
#pragma once

#include <set>
#include <string>
#include <string_view>

namespace davit::gen {

using Identifiers = std::set<std::string, std::less<>>;

/// Returns `name` if it is an identifier that is safe to declare. A keyword or a well-known macro gets a
/// trailing underscore. In any other name, each run of other characters becomes one underscore, or is dropped
/// if it is at either end.
std::string identifier_for(std::string_view name);

/// Returns `wanted`, or that with a number after it, whichever is not yet in `taken`. Adds it to `taken`.
std::string unique_identifier(Identifiers& taken, const std::string& wanted);

/// Returns `name` as a part of a type's name: "read-only" becomes "ReadOnly".
std::string capitalised(std::string_view name);

/// Returns a string literal of printable ASCII. A long text becomes several literals, on lines of their own.
std::string string_literal(std::string_view text);

/// Returns the start of `text` as lines of a comment, or nothing if the text is blank.
std::string comment(std::string_view text, std::string_view indent);

}  // namespace davit::gen
