#pragma once

#include <davit/descriptor.hpp>

#include <cstdint>
#include <string>

namespace davit::net {

/// A listening TCP socket. Unlike Asio's sockets, it and the sockets that it accepts are non-blocking and
/// close-on-exec.
class Listener {
 public:
  struct Accepted {
    /// The descriptor is invalid if `failure` is set.
    Descriptor socket;
    std::string peer;
    /// An `errno` value, or 0.
    int failure = 0;
  };

  /// An empty `host` means every address. Throws `Error` if listening fails.
  Listener(const std::string& host, std::uint16_t port);

  [[nodiscard]] Accepted accept() const;

  [[nodiscard]] int descriptor() const noexcept { return socket_.get(); }
  [[nodiscard]] bool is_ipv6() const noexcept { return ipv6_; }
  [[nodiscard]] std::uint16_t port() const noexcept { return port_; }

 private:
  Descriptor socket_;
  bool ipv6_ = false;
  std::uint16_t port_ = 0;
};

}  // namespace davit::net
