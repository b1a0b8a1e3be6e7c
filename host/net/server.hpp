#pragma once

#include "net/route.hpp"
#include "os/cancel_scope.hpp"

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

namespace davit::net {

struct ServerOptions {
  /// An IP address or a name. Empty: every address, IPv6 included if the machine has it.
  std::string host;
  /// 0: any free port.
  std::uint16_t port = 0;
  /// Until `set_certificate`, every connection is closed.
  bool tls = false;

  /// Past this a request gets a 431.
  std::size_t max_header_bytes = std::size_t{32} << 10U;
  /// At this number, a connection that is waiting for its client is closed to make room for a new one.
  std::size_t max_connections = 256;
  /// The bodies and responses of all connections share this. When it is used up, the oldest large transfer
  /// that is still waiting for its client is cut off. If there is none, the new request gets a 503.
  std::size_t max_buffered_bytes = std::size_t{96} << 20U;

  // For a `Handler`; a `Route` has its own.
  std::size_t max_body_bytes = std::size_t{1} << 20U;
  std::size_t max_handler_threads = 8;

  /// For a TLS handshake, and from the first byte of a request to the end of its headers.
  os::Duration header_timeout = std::chrono::seconds(10);
  /// For reading a body, and for writing a response.
  os::Duration transfer_timeout = std::chrono::seconds(30);
  /// For the first byte of a request.
  os::Duration idle_timeout = std::chrono::seconds(90);
};

/// An HTTP/1.1 server. One thread does the I/O and others answer, so a slow request delays no other.
/// Safe from any thread.
class Server {
 public:
  /// Called from several threads at once. An exception is logged and becomes a 500.
  using Handler = std::function<ServerResponse(const ServerRequest&)>;
  /// Chooses by a request's head, on the I/O thread. Null is a 404.
  using Router = std::function<std::shared_ptr<Route>(const ServerRequest&)>;

  /// These start to serve. They throw `Error` if they cannot listen.
  Server(ServerOptions options, Handler handler);
  Server(ServerOptions options, Router router);
  /// Closes every connection, and waits for a `Handler` that is running.
  ~Server();

  [[nodiscard]] std::uint16_t port() const noexcept;

  /// In PEM, for connections yet to come. Throws `Code::Invalid` unless they parse and match.
  void set_certificate(std::string_view certificates, std::string_view key);

  /// Has every response end its connection, so that clients move on to another server.
  void stop_keeping_alive();
  /// Stops accepting, and waits until every request has been answered or the scope ends.
  void drain(const os::CancelScope& scope);

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace davit::net
