// The server's side of one connection. Only this layer's sources may include this header.
#pragma once

#include "net/deadline_timer.hpp"
#include "net/server.hpp"
#include "net/tls.hpp"

#include <boost/asio/post.hpp>
#include <boost/asio/ssl/stream.hpp>
#include <boost/asio/write.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/string_body.hpp>

#include <atomic>
#include <list>
#include <mutex>
#include <optional>

namespace davit::net {

namespace http = boost::beast::http;

/// Passes results from a route's threads to the I/O thread. Those threads may outlive the server, and their
/// results are then dropped.
struct CompletionQueue {
  void post(std::function<void()> action) {
    const std::scoped_lock lock(mutex);
    if (io) asio::post(*io, std::move(action));
  }

  std::mutex mutex;
  asio::io_context* io = nullptr;
};

class ServerConnection;

/// The state that the connections of one server share. The order of the members matters for their
/// destruction.
struct ServerState {
  const ServerOptions options;
  Server::Router router;
  std::atomic<bool> keeps_alive = true;
  /// The open connections, ordered by when each began to wait for its latest request.
  std::list<ServerConnection*> connections;
  std::size_t buffered_bytes = 0;
  asio::io_context io{1};
  const std::shared_ptr<CompletionQueue> completions = std::make_shared<CompletionQueue>();
};

/// One connection of a server. It lives while its timer or an asynchronous operation holds it, and is used
/// only on the I/O thread.
class ServerConnection : public std::enable_shared_from_this<ServerConnection> {
 public:
  ServerConnection(ServerState& server, TcpSocket socket, std::string peer);
  ServerConnection(const ServerConnection&) = delete;
  ServerConnection& operator=(const ServerConnection&) = delete;
  ~ServerConnection() { close(); }

  void start(TlsSession tls);

  [[nodiscard]] bool is_waiting_for_client() const { return phase_ != Phase::Answering; }
  [[nodiscard]] bool has_responded() const { return has_responded_; }

  /// Closes an idle connection after a short delay, so that a request that is already on its way still gets a
  /// response.
  void close_if_it_stays_idle();

  void close() noexcept;

  void on_deadline();

 private:
  enum class Phase : std::uint8_t { Idle, Head, Body, Answering, Sending };
  using Step = void (ServerConnection::*)();

  /// Reserves `bytes` of the server's buffer memory for this connection. Returns false if there is no room.
  bool reserve_buffer(std::size_t bytes);

  void release_buffer() noexcept { server_.buffered_bytes -= std::exchange(buffered_bytes_, 0); }

  void await_request();

  /// Parses the bytes that have arrived. It then reads more, rejects the request, or dispatches it to its
  /// route.
  void parse();

  void route();

  void dispatch();

  void reject(int status);

  void reject_body();

  void respond(const ServerResponse& response);

  // Closing a socket with unread input sends a reset, which can discard the response before the client reads
  // it. So the input is read and dropped for up to a second first.
  void close_after_draining_input();

  void discard();

  // All traffic passes through `read` and `write`.

  void read(Step next);

  void write(std::string wire, Step next);

  Completion then(Step next);

  ServerState& server_;
  TcpSocket socket_;
  std::optional<asio::ssl::stream<TcpSocket&>> tls_;
  /// Limits the current phase.
  DeadlineTimer<ServerConnection> timer_;
  const std::string peer_;
  const std::list<ServerConnection*>::iterator position_;
  Phase phase_ = Phase::Idle;
  boost::beast::flat_buffer input_;
  std::optional<http::request_parser<http::string_body>> parser_;
  std::shared_ptr<ServerRequest> request_;
  std::shared_ptr<Route> route_;
  std::size_t head_bytes_ = 0;
  Route::Limits limits_;
  bool keep_alive_ = false;
  bool has_responded_ = false;
  std::string output_;
  std::size_t buffered_bytes_ = 0;
  os::Instant buffered_since_;
};

}  // namespace davit::net
