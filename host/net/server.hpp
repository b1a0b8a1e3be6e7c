#pragma once

#include "net/message.hpp"
#include "os/scope.hpp"

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

namespace davit::net {

struct ServerRequest {
  std::string method;
  /// Decoded, and without the query.
  std::string path;
  /// Decoded.
  Fields query;
  Fields headers;
  std::string body;
  /// The client's IP address, without a port. An IPv4 client of a dual-stack server reads as IPv4.
  std::string peer;

  /// The first query parameter of that name, or null.
  [[nodiscard]] const std::string* parameter(std::string_view name) const noexcept;
};

struct ServerResponse {
  int status = 200;
  std::string body;
  std::string content_type = "text/plain; charset=utf-8";
  Fields headers;
};

struct ServerOptions {
  /// An IP address or a name. Empty: every address, IPv6 included if the machine has it.
  std::string host;
  /// 0: any free port.
  std::uint16_t port = 0;

  /// Past these a request gets a 431 or a 413.
  std::size_t max_header_bytes = std::size_t{32} << 10U;
  std::size_t max_body_bytes = std::size_t{1} << 20U;
  /// At this number, the connection that has waited longest for a request makes way for a new one.
  std::size_t max_connections = 256;
  /// Threads start when requests need them, and end when idle.
  std::size_t max_handler_threads = 32;

  /// From the first byte of a request to the end of its headers.
  os::Duration header_timeout = std::chrono::seconds(10);
  /// For reading a body, and for writing a response.
  os::Duration transfer_timeout = std::chrono::seconds(30);
  /// For the first byte of a request.
  os::Duration idle_timeout = std::chrono::seconds(90);
};

/// An HTTP/1.1 server. One thread does the I/O and others run the handler, so a slow request delays no other.
class Server {
 public:
  /// Called from several threads at once. An exception is logged and becomes a 500.
  using Handler = std::function<ServerResponse(const ServerRequest&)>;

  /// Starts to serve. Throws `Error` if it cannot listen.
  Server(ServerOptions options, Handler handler);
  /// Closes every connection, and waits for the handlers that are running.
  ~Server();

  [[nodiscard]] std::uint16_t port() const noexcept;

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace davit::net
