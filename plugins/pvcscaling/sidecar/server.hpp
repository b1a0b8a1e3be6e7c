#pragma once

#include <functional>
#include <string>
#include <string_view>

namespace sidecar {

struct Response {
  std::string_view status;
  std::string json;
};

/// Returns a socket that listens on "IP:PORT", or on every IPv4 and IPv6 address for ":PORT". Throws
/// `davit::Error` if the address is invalid or cannot be bound.
int listen_on(std::string_view address);

/// Serves GET requests until the process exits, one request per connection. A client that stalls delays no
/// other.
[[noreturn]] void serve(int listener, const std::function<Response(std::string_view path)>& handler);

}  // namespace sidecar
