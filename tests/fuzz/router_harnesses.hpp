#pragma once

#include <string_view>

namespace davit::test {

/// Takes the values of the five routing headers and of Authorization, one on each line.
void router_headers(std::string_view input);
/// Takes the JSON of a scoped token's payload. It is also tried as a whole token, and as an encoded payload.
void router_token(std::string_view input);

}  // namespace davit::test
