#pragma once

#include "os/threads.hpp"

#include <davit/descriptor.hpp>

#include <atomic>
#include <cstdint>
#include <string>
#include <thread>
#include <vector>

namespace davit::test {

/// Carries TCP connections from a loopback port to others, taking turns among those that accept, and can be
/// made to fail.
class FaultyTcpProxy {
 public:
  enum class State : std::uint8_t {
    Sound,
    /// Each piece of data waits 300 ms.
    Slow,
    /// Connections are accepted and stay open, and nothing comes back. What they send still arrives.
    Deaf,
    /// The same, and nothing arrives either.
    Blackhole,
  };

  explicit FaultyTcpProxy(std::vector<std::uint16_t> targets);
  ~FaultyTcpProxy();

  [[nodiscard]] std::string url() const;
  /// A connection that has lost data is cut when the cable is sound again.
  void set(State state) { state_ = state; }
  /// Ends the connections that are open now.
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
