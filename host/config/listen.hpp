#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace davit::config {

struct Listen {
  std::string host;        ///< Empty: every address. An IPv6 address has no brackets.
  std::uint16_t port = 0;  ///< 0: any free port.
};

/// Reads ":8080", "127.0.0.1:8080", "localhost:8080" or "[::1]:8080". Throws `Code::Invalid`.
Listen parse_listen(std::string_view text);

}  // namespace davit::config
