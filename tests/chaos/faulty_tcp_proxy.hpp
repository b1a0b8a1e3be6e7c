#pragma once

#include "os/threads.hpp"

#include <davit/descriptor.hpp>

#include <atomic>
#include <cstdint>
#include <string>
#include <thread>
#include <vector>

namespace davit::test {

/// Forwards TCP connections from a loopback port to other ports, round-robin among those that accept, and
/// injects network faults on demand.
class FaultyTcpProxy {
 public:
  enum class State : std::uint8_t {
    Sound,
    /// Each piece of data is delayed by 300 ms.
    Slow,
    /// Connections stay open and requests arrive, but responses are dropped.
    Deaf,
    /// Connections stay open, and data is dropped in both directions.
    Blackhole,
  };

  explicit FaultyTcpProxy(std::vector<std::uint16_t> targets);
  ~FaultyTcpProxy();

  [[nodiscard]] std::string url() const;
  /// A connection that has lost data is closed when the proxy stops dropping data.
  void set(State state) { state_ = state; }
  /// Closes the connections that are open now.
  void cut() { ++cuts_; }

 private:
  void accept(const std::stop_token& stop);
  [[nodiscard]] Descriptor dial();
  void carry(int near, int far) const;

  const std::vector<std::uint16_t> targets_;
  std::size_t turn_ = 0;
  Descriptor listener_;
  std::uint16_t port_ = 0;
  std::atomic<State> state_ = State::Sound;
  std::atomic<int> cuts_ = 0;
  std::atomic<bool> ending_ = false;
  os::ThreadGroup connections_;
  std::jthread acceptor_;
};

}  // namespace davit::test
