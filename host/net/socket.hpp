#pragma once

#include "net/resolver.hpp"
#include "net/tls.hpp"
#include "os/cancel_scope.hpp"

#include <davit/descriptor.hpp>
#include <davit/error.hpp>

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace davit::net {

/// The peer closed or reset the connection. This is the one failure that an immediate retry is likely to fix.
class ConnectionLost : public Error {
 public:
  explicit ConnectionLost(const std::string& message) : Error(Code::Unreachable, message) {}
};

/// A client's TCP connection. Its calls block the calling thread, at most until their scope ends. After a
/// call has thrown, the socket can only be destroyed.
class Socket {
 public:
  /// A buffer with the size of one TLS record. Readers keep it on the stack, so that an idle connection holds
  /// no buffer.
  using Block = std::array<char, 16384>;

  /// Connects to `address`. Throws `Code::Unreachable` with the system's reason.
  Socket(const Address& address, const os::CancelScope& scope);
  Socket(const Socket&) = delete;
  Socket& operator=(const Socket&) = delete;
  ~Socket();

  /// Does the TLS handshake, after which all I/O goes through `session`. Behind an https proxy, this is
  /// called twice.
  void start_tls(TlsSession session, const os::CancelScope& scope);

  /// Waits for at least one byte. Returns 0 once the peer has closed.
  std::size_t read(std::span<char> buffer, const os::CancelScope& scope);
  void write(std::string_view bytes, const os::CancelScope& scope);

  /// Like `read`, but returns nothing instead of waiting.
  std::optional<std::size_t> read_now(std::span<char> buffer);
  /// Writes what it can without waiting, and returns how many bytes that was. After 0, the next call must
  /// pass the same buffer.
  std::size_t write_now(std::string_view bytes);
  /// Returns the descriptor, for an event loop to wait on.
  [[nodiscard]] int descriptor() const noexcept { return descriptor_.get(); }

  /// Returns whether the server chose HTTP/2 in the last TLS handshake.
  [[nodiscard]] bool has_chosen_http2() const noexcept;
  /// Returns whether the peer has neither closed the connection nor sent anything. It does not block.
  bool is_quiet();
  /// Shuts the connection down, and interrupts a call that is blocked on it. Any thread may call this.
  void shut() const noexcept;

  /// Returns how many bytes have been passed to the kernel, including those of TLS itself.
  [[nodiscard]] std::uint64_t bytes_sent() const noexcept { return sent_; }

 private:
  /// The result of one attempt to read or write.
  struct Progress {
    enum class State : std::uint8_t { Moved, WantsRead, WantsWrite, Closed, Reset, Failed };
    State state = State::Moved;
    std::size_t count = 0;
  };
  struct Bio;

  /// Returns whether TLS has buffered input that has not been read yet.
  [[nodiscard]] bool has_buffered_input() const noexcept;
  Progress receive(std::span<char> buffer) noexcept;
  Progress send(std::string_view bytes) noexcept;
  Progress try_read(std::span<char> buffer) noexcept;
  Progress try_write(std::string_view bytes) noexcept;
  [[nodiscard]] Progress tls_progress(int result) const noexcept;
  /// Throws the failure that `progress` reports, if there is one.
  void check(Progress progress) const;
  /// Waits until the socket is ready for what `progress` needs, or throws the failure that it reports.
  void await(Progress progress, const os::CancelScope& scope) const;
  /// Polls the socket for `events`, and returns those that occurred.
  short wait(short events, const os::CancelScope& scope) const;

  Descriptor descriptor_;
  /// The TLS sessions on this socket. Behind an https proxy, the session with the server is the last.
  std::vector<TlsSession> tls_;
  std::uint64_t sent_ = 0;
  /// The `errno` of the last failure is saved here, because OpenSSL's own calls could overwrite it.
  int failure_ = 0;
};

}  // namespace davit::net
