#pragma once

#include "net/async_connection.hpp"
#include "net/client.hpp"
#include "net/http2_session.hpp"

#include <boost/asio/steady_timer.hpp>

#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace davit::net {

/// Sends the connection preface, and blocks until the server's settings have arrived.
std::unique_ptr<Http2Session> start_http2(Socket& socket, const os::CancelScope& scope);

/// Runs an HTTP/2 session on a socket. It pings a server that has gone silent, and closes the connection if
/// there is no answer.
class Http2Connection final : public AsyncConnection {
 public:
  /// `session` is the result of `start_http2` for `socket`.
  Http2Connection(boost::asio::io_context& io, std::unique_ptr<Socket> socket,
                  const std::stop_token& identity, std::unique_ptr<Http2Session> session,
                  const Http2Options& options);

  /// Starts reading. Call this once, after the first `open`.
  void start();
  /// Sends a request whose response goes to `inbox`. Returns nothing if the connection cannot take it.
  std::optional<StreamId> open(const Request& request, std::string_view authority,
                               const std::shared_ptr<Inbox>& inbox);
  void consume(StreamId id, std::size_t count) override;
  void cancel(StreamId id) override;

 private:
  bool read_block() override;
  [[nodiscard]] bool wants_input() const override { return true; }
  void on_close(const Error& reason) override;

  void flush();
  void check_health_at(os::Instant time);
  void check_health();

  const std::unique_ptr<Http2Session> session_;
  const Http2Options options_;
  /// OpenSSL needs the same buffer when a write is repeated, so nothing is added to this until it is empty.
  std::string unsent_;
  bool awaits_output_ = false;
  boost::asio::steady_timer health_timer_;
  os::Instant last_input_ = os::Clock::now();
  /// True from a ping until the next input, whether or not that is the answer.
  bool pinged_ = false;
};

}  // namespace davit::net
