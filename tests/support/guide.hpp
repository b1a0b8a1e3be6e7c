#pragma once

#include <string>
#include <string_view>

namespace davit::test {

/// Returns the code blocks of one language between a heading of a page in docs/ and the next heading.
std::string code_in_guide(std::string_view page, std::string_view heading, std::string_view language = "sh");

}  // namespace davit::test
