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
  /// An IP address or a name. An empty host means every address, including IPv6 if the machine has it.
  std::string host;
  /// The port 0 means any free port.
  std::uint16_t port = 0;
  /// With TLS, every connection is closed at once until `set_certificate` has been called.
  bool tls = false;

  /// A request with longer headers gets a 431.
  std::size_t max_header_bytes = std::size_t{32} << 10U;
  /// At this number, a connection that is waiting for its client is closed to make room for a new one.
  std::size_t max_connections = 256;
  /// The memory that the request and response bodies of all connections share. When it is used up, the oldest
  /// large transfer that is still waiting for its client is closed. If there is none, the new request gets a
  /// 503.
  std::size_t max_buffered_bytes = std::size_t{96} << 20U;

  // These two limits apply to a `Handler`. A `Route` has its own.
  std::size_t max_body_bytes = std::size_t{1} << 20U;
  std::size_t max_handler_threads = 8;

  /// Limits the TLS handshake, and the time from the first byte of a request to the end of its headers.
  os::Duration header_timeout = std::chrono::seconds(10);
  /// Limits reading a request's body, and writing a response.
  os::Duration transfer_timeout = std::chrono::seconds(30);
  /// Limits the wait for the first byte of a request.
  os::Duration idle_timeout = std::chrono::seconds(90);
};

/// An HTTP/1.1 server. One thread does all I/O and other threads run the handlers, so a slow request delays
/// no other. This class is thread-safe.
class Server {
 public:
  /// A handler is called from several threads at once. An exception is logged and becomes a 500.
  using Handler = std::function<ServerResponse(const ServerRequest&)>;
  /// Chooses the route for a request, on the I/O thread and before the body is read. Returning null gives a
  /// 404.
  using Router = std::function<std::shared_ptr<Route>(const ServerRequest&)>;

  /// Both constructors start serving. They throw `Error` if they cannot listen.
  Server(ServerOptions options, Handler handler);
  Server(ServerOptions options, Router router);
  /// Closes every connection, and waits for running `Handler` calls.
  ~Server();

  [[nodiscard]] std::uint16_t port() const noexcept;

  /// Sets the certificate and key, in PEM, for future connections. Throws `Code::Invalid` unless they parse
  /// and match.
  void set_certificate(std::string_view certificates, std::string_view key);

  /// Makes every later response close its connection, so that clients move to another replica.
  void stop_keeping_alive();
  /// Stops accepting connections, and waits until every request has been answered or the scope ends.
  void drain(const os::CancelScope& scope);

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace davit::net
