#pragma once

#include <chrono>
#include <cstdint>
#include <memory>

namespace davit::test {

/// Forwards TCP connections from one loopback port to another, and delays the data in each direction by half
/// of a round trip. Like a long cable, it does not limit the bandwidth.
class DelayProxy {
 public:
  DelayProxy(std::uint16_t target, std::chrono::milliseconds round_trip);
  ~DelayProxy();

  [[nodiscard]] std::uint16_t port() const;

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace davit::test
