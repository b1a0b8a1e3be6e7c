#pragma once

#include "listeners/handler.hpp"
#include "listeners/memory_budget.hpp"
#include "net/asio.hpp"
#include "net/tls.hpp"

#include <memory>
#include <string>
#include <string_view>

namespace davit::listeners {

/// A socket with a buffer in each direction, to a client or to a backend. Its methods only start operations.
/// When one ends, the stream calls its observer, which looks at the new state. It is used on the port's I/O
/// thread only, and lives until its operations have ended.
class Stream : public std::enable_shared_from_this<Stream> {
 public:
  class Observer {
   public:
    virtual ~Observer() = default;
    virtual void on_progress() = 0;
  };

  Stream(net::TcpSocket socket, MemoryBudget& budget) : socket_(std::move(socket)), memory_(budget) {}

  void set_observer(Observer* observer) noexcept { observer_ = observer; }

  // Nothing may be read or written while one of these two is in progress. A failure ends the input.
  void connect(const Endpoint& endpoint);
  void accept_tls(net::TlsSession session);
  [[nodiscard]] bool is_opening() const noexcept { return is_opening_; }
  [[nodiscard]] bool is_tls() const noexcept { return tls_ != nullptr; }

  /// Returns the bytes that have arrived and have not been consumed.
  [[nodiscard]] std::string_view input() const noexcept { return {buffer_.get() + begin_, end_ - begin_}; }
  /// Consumes all of `input()` except its end, `rest`.
  void consume_up_to(std::string_view rest) noexcept { begin_ = end_ - rest.size(); }
  /// Reads more input. Returns false if the buffer is full, and the budget has no room for a larger one.
  bool read();
  /// Reads only while there is little input, so that the end of the connection is noticed.
  void watch();
  /// Returns whether nothing more will arrive. `input()` may still hold bytes.
  [[nodiscard]] bool has_ended() const noexcept { return has_ended_; }
  /// Returns whether the peer has closed its side, even if input is still to be read. This may take a system
  /// call.
  [[nodiscard]] bool has_peer_left();
  /// Returns whether the input ended with an error, such as a reset.
  [[nodiscard]] bool has_failed() const noexcept { return has_failed_; }

  /// Append the bytes to send to this, and then call `flush`. The observer is called for that only if
  /// `is_writing` is then true.
  [[nodiscard]] std::string& output() noexcept { return queued_; }
  void flush();
  [[nodiscard]] bool is_writing() const noexcept { return is_writing_; }
  [[nodiscard]] bool has_write_failed() const noexcept { return has_write_failed_; }
  /// Tells the peer that nothing more will be sent.
  void end_output();

  /// Makes the kernel close the connection about 2 minutes after its peer has vanished.
  void probe_when_idle();
  /// Closes the socket. The observer is not called again.
  void close() noexcept;

 private:
  /// Calls OpenSSL and returns its result. It sets its argument to the number of bytes that it has moved.
  using TlsCall = std::function<int(std::size_t&)>;

  /// Repeats `call` whenever the socket is ready, until it has ended. `done` is never called directly.
  void run_tls(TlsCall call, net::Completion done);
  [[nodiscard]] bool make_room();
  void on_opened(net::error_code failure);
  void on_read(net::error_code failure, std::size_t count);
  void on_written(net::error_code failure);
  void notify();

  net::TcpSocket socket_;
  /// OpenSSL uses the socket directly. With Asio's own TLS stream, an idle connection takes 70 KiB more.
  net::TlsSession tls_;
  Observer* observer_ = nullptr;

  MemoryBudget::Share memory_;
  // NOLINTNEXTLINE(modernize-avoid-c-arrays): a vector would write to the pages that are never needed.
  std::unique_ptr<char[]> buffer_;
  std::size_t capacity_ = 0;
  std::size_t begin_ = 0;
  std::size_t end_ = 0;
  /// True if the last read filled the buffer, so that more is probably waiting.
  bool is_busy_ = false;

  std::string queued_;
  std::string sending_;

  bool is_opening_ = false;
  bool is_reading_ = false;
  bool is_writing_ = false;
  bool has_ended_ = false;
  bool has_failed_ = false;
  bool has_write_failed_ = false;
};

}  // namespace davit::listeners
