#pragma once

#include "net/asio.hpp"
#include "net/listener.hpp"

#include <boost/asio/posix/basic_stream_descriptor.hpp>

#include <cstdint>
#include <functional>
#include <optional>
#include <string>

namespace davit::net {

/// Accepts the connections of a port on an event loop. Once that loop runs, only its thread may call `start`
/// and `close`, and the loop must be stopped before this is destroyed.
class Acceptor {
 public:
  /// Receives a connection and its client's IP address. If it throws, accepting pauses for a second.
  using OnConnection = std::function<void(TcpSocket, std::string peer)>;

  /// An empty `host` means every address. Throws `Error` if listening fails.
  Acceptor(asio::io_context& io, const std::string& host, std::uint16_t port, OnConnection on_connection);
  Acceptor(const Acceptor&) = delete;
  Acceptor& operator=(const Acceptor&) = delete;
  ~Acceptor() { stop_listening(); }

  [[nodiscard]] std::uint16_t port() const noexcept { return port_; }

  /// Connections wait in the kernel until this is called, which must happen once.
  void start() { await_connection(); }
  /// Accepts the connections that are already waiting, and then closes the port.
  void close();

 private:
  void await_connection();
  void accept();
  /// Accepts one connection. Returns an `errno` value, or 0.
  int accept_one();
  void stop_listening();

  asio::io_context& io_;
  std::optional<Listener> listener_;
  const std::uint16_t port_;
  const OnConnection on_connection_;
  asio::posix::basic_stream_descriptor<Executor> readiness_;
  Timer pause_;
};

}  // namespace davit::net
