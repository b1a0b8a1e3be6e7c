// What the files of the testing library share.
#pragma once

#include "client.h"

#include <davit/json.hpp>

#include <string>
#include <string_view>

namespace davit::test::detail {

/// Returns the path of the davit program.
std::string program();
/// Returns the path of one of the scripts that run a control plane.
std::string script(std::string_view name);

/// Returns the config with a `path` for each plugin that has none and is in the test program's directory.
Json with_plugins_beside_test(Json config);

std::string read_file(const std::string& path);

inline davit_str to_davit_str(std::string_view text) {
  return {text.data(), text.size()};
}

/// Returns the result of a reply, and frees the reply. Throws `Error` if it is a failure.
std::string take(const davit_test_reply& reply);

}  // namespace davit::test::detail
