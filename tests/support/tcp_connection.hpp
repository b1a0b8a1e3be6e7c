#pragma once

#include <openssl/types.h>

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace davit::test {

/// A blocking TCP connection, with TLS once `accept_tls` has succeeded.
class TcpConnection {
 public:
  explicit TcpConnection(int fd);
  /// Connects to a port of 127.0.0.1, or of ::1. Throws if nothing listens there.
  static TcpConnection connect(std::uint16_t port, bool ipv6 = false);
  TcpConnection(const TcpConnection&) = delete;
  TcpConnection& operator=(const TcpConnection&) = delete;
  ~TcpConnection();

  bool accept_tls(SSL_CTX* context);
  /// Returns null without TLS.
  [[nodiscard]] SSL* tls() const { return tls_; }

  bool write(std::string_view bytes);
  /// Reads exactly `count` bytes, or fewer if the peer closes.
  std::string read(std::size_t count);
  /// Returns the bytes before `delimiter`, which is consumed too, or nothing if the peer closes first.
  std::optional<std::string> read_until(std::string_view delimiter);
  /// Waits up to `timeout` for either side to close, and returns whether one has. A negative value waits
  /// forever.
  [[nodiscard]] bool closed(std::chrono::milliseconds timeout) const;
  /// Passes bytes both ways until one side closes.
  void relay(TcpConnection& other);
  /// Shuts the connection down, and interrupts a call that is blocked on it. Any thread may call this.
  void shut() const;

 private:
  bool fill();

  int fd_;
  SSL* tls_ = nullptr;
  std::string unread_;
};

/// A socket bound to a loopback address, and that port.
struct BoundSocket {
  int fd;
  std::uint16_t port;
};
/// `host` is the offset of an IPv4 address from 127.0.0.0. The port 0 means any free port.
BoundSocket bind_loopback(bool ipv6 = false, std::uint16_t port = 0, std::uint32_t host = 1);

}  // namespace davit::test
