// What the files of the testing library share.
#pragma once

#include "client.h"

#include <string>
#include <string_view>

namespace davit::test::detail {

/// The path of the host.
std::string program();
/// The path of one of the scripts that run a control plane.
std::string script(std::string_view name);

std::string read_file(const std::string& path);

inline davit_str lend(std::string_view text) {
  return {text.data(), text.size()};
}

/// The text of a reply, which is freed. Throws `Error` if it is a failure.
std::string take(const davit_test_reply& reply);

}  // namespace davit::test::detail
