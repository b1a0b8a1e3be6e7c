#pragma once

#include <davit/descriptor.hpp>

#include <cstdint>
#include <string>

namespace davit::net {

/// A listening TCP socket. It and those it accepts are non-blocking and closed on exec, which Asio's are not.
class Listener {
 public:
  struct Accepted {
    /// None if `failure` is set.
    Descriptor socket;
    std::string peer;
    /// An `errno` value.
    int failure = 0;
  };

  /// An empty `host` is every address. Throws `Error` if it cannot listen.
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
