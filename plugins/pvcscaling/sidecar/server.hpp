#pragma once

#include <functional>
#include <string>
#include <string_view>

namespace sidecar {

struct Response {
  std::string_view status;
  std::string json;
};

/// A socket listening on ":PORT", which is every address of both families, or on "IP:PORT".
/// Throws `davit::Error`.
int listen_on(std::string_view address);

/// Answers GETs for ever, one on each connection. A client that stalls delays no other.
[[noreturn]] void serve(int listener, const std::function<Response(std::string_view path)>& handler);

}  // namespace sidecar
