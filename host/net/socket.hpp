#pragma once

#include "net/resolver.hpp"
#include "net/tls.hpp"
#include "os/cancel_scope.hpp"

#include <davit/descriptor.hpp>
#include <davit/error.hpp>

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace davit::net {

/// The peer closed or reset a connection: the one failure that trying again at once may well mend.
class ConnectionLost : public Error {
 public:
  explicit ConnectionLost(const std::string& message) : Error(Code::Unreachable, message) {}
};

/// A client's TCP connection, whose calls block the calling thread until their scope ends. One that has
/// thrown is fit only to be destroyed.
class Socket {
 public:
  /// Connects. Throws `Code::Unreachable` with the system's reason.
  Socket(const Address& address, const os::CancelScope& scope);
  Socket(const Socket&) = delete;
  Socket& operator=(const Socket&) = delete;
  ~Socket();

  /// Shakes hands, and from then on speaks through `session`. Behind an https proxy it is called twice.
  void start_tls(TlsSession session, const os::CancelScope& scope);

  /// Waits for at least one byte. Returns 0 once the peer has closed.
  std::size_t read(std::span<char> buffer, const os::CancelScope& scope);
  void write(std::string_view bytes, const os::CancelScope& scope);

  /// Whether the peer has neither closed nor sent anything. Does not block.
  bool is_quiet();
  /// Ends the connection and wakes a call that waits on it. Safe from any thread.
  void shut() const noexcept;

  /// How many bytes the kernel has been given, those of TLS itself included.
  [[nodiscard]] std::uint64_t bytes_sent() const noexcept { return sent_; }

 private:
  /// What one try at I/O came to.
  struct Progress {
    enum class State : std::uint8_t { Moved, WantsRead, WantsWrite, Closed, Reset, Failed };
    State state = State::Moved;
    std::size_t count = 0;
  };
  struct Bio;

  /// Whether TLS has taken bytes from the socket that have yet to be read.
  [[nodiscard]] bool holds_input() const noexcept;
  Progress receive(std::span<char> buffer) noexcept;
  Progress send(std::string_view bytes) noexcept;
  Progress try_read(std::span<char> buffer) noexcept;
  Progress try_write(std::string_view bytes) noexcept;
  [[nodiscard]] Progress tls_progress(int result) const noexcept;
  /// Waits for what `progress` wants, or throws what it reports.
  void await(Progress progress, const os::CancelScope& scope) const;
  /// Returns the events that came.
  short wait(short events, const os::CancelScope& scope) const;

  Descriptor descriptor_;
  /// Innermost last.
  std::vector<TlsSession> tls_;
  std::uint64_t sent_ = 0;
  /// The `errno` of the last failure, which OpenSSL's own calls could overwrite.
  int failure_ = 0;
};

}  // namespace davit::net
