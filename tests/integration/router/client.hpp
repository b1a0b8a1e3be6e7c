#pragma once

#include "support/scripted_server.hpp"
#include "support/tcp_connection.hpp"

#include <cstdint>
#include <iosfwd>
#include <string>
#include <string_view>

namespace davit::test {

struct RouterReply {
  /// The status is 0 if the connection closed first.
  int status = 0;
  /// The status line and the headers, in lower case.
  std::string head;
  /// The body is read only if it has a Content-Length.
  std::string body;
};

std::ostream& operator<<(std::ostream& stream, const RouterReply& reply);

/// One connection to a router on loopback. It sends headers exactly as they are given.
class RouterClient {
 public:
  explicit RouterClient(std::uint16_t port) : wire(TcpConnection::connect(port)) {}

  /// `line` is the method and the target.
  void send(const Headers& headers, std::string_view line = "GET /", std::string_view body = {});
  RouterReply receive();

  TcpConnection wire;
};

}  // namespace davit::test
