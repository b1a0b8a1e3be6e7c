#pragma once

#include "net/http2_session.hpp"
#include "net/socket.hpp"

#include <boost/asio/io_context.hpp>
#include <boost/asio/posix/stream_descriptor.hpp>

#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <stop_token>

namespace davit::net {

/// A connection that an event loop reads into the inboxes of its streams. Every method must be called on that
/// loop's thread, and none blocks. A failure closes the connection, and is reported through the inboxes.
class AsyncConnection : public std::enable_shared_from_this<AsyncConnection> {
 public:
  AsyncConnection(const AsyncConnection&) = delete;
  AsyncConnection& operator=(const AsyncConnection&) = delete;
  virtual ~AsyncConnection();

  /// Reports that the stream's reader has taken `count` more bytes from its inbox.
  virtual void consume(StreamId id, std::size_t count) = 0;
  /// Reports that the stream has no reader any more.
  virtual void cancel(StreamId id) = 0;

 protected:
  /// The connection is shut down when a stop is requested of `identity`.
  AsyncConnection(boost::asio::io_context& io, std::unique_ptr<Socket> socket,
                  const std::stop_token& identity);

  /// Reads and processes at most one block. Returns false if nothing had arrived.
  virtual bool read_block() = 0;
  /// While this is false, the socket is not read. Call `read` when it has become true.
  [[nodiscard]] virtual bool wants_input() const = 0;
  /// Is called once, just before the socket is destroyed.
  virtual void on_close(const Error& reason) = 0;

  /// Processes what has arrived, and then whatever arrives later.
  void read();
  /// Calls `resume` like `attempt`, once the socket can be written to.
  void when_writable(std::function<void()> resume);
  void close(const Error& reason);
  [[nodiscard]] bool is_open() const noexcept { return socket_ != nullptr; }
  [[nodiscard]] Socket& socket() const noexcept { return *socket_; }

  /// Runs `step` unless the connection is closed, and closes the connection if it throws.
  template <class Step>
  void attempt(const Step& step) {
    if (!is_open()) return;
    try {
      step();
    } catch (const Error& error) {
      close(error);
    } catch (const std::exception& error) {
      close(Error(Code::Failed, error.what()));
    }
  }

 private:
  struct ShutdownSocket {
    const Socket* socket;
    void operator()() const noexcept { socket->shut(); }
  };

  std::unique_ptr<Socket> socket_;
  /// Asio only reports when the socket is ready. The socket owns the descriptor, and does the I/O and TLS.
  boost::asio::posix::stream_descriptor readiness_;
  std::optional<std::stop_callback<ShutdownSocket>> on_identity_change_;
  bool awaits_input_ = false;
};

}  // namespace davit::net
