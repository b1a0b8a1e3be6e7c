#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace davit::config {

struct Listen {
  std::string host;        ///< An empty host means every address. An IPv6 address has no brackets.
  std::uint16_t port = 0;  ///< The port 0 means any free port.
};

/// Parses ":8080", "127.0.0.1:8080", "localhost:8080" or "[::1]:8080". Throws `Code::Invalid`.
Listen parse_listen(std::string_view text);

}  // namespace davit::config
